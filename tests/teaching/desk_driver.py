"""Drives lesson 8's form as a user does, for the tests beside this file."""

import html
import json

import numpy as np

from gpkit.teaching.desk import Desk

NOISE = np.random.default_rng(0).normal(0, 0.02, 12)
ROWS = [(10 + 5 * i, round(10.2 + 5.03 * i + NOISE[i], 3)) for i in range(12)]


def csv(header="Reference (°C),Reading (°C)", row="{x},{y}"):
    lines = (row.format(x=x, y=y, i=i + 1, z=i * 7 % 5) for i, (x, y) in enumerate(ROWS))
    return "\n".join([header, *lines]).encode()


def upload(desk, data, name="bath.csv"):
    for start in range(0, max(len(data), 1), 100):
        piece = {"name": name, "size": len(data), "start": start}
        desk.transfer.take_piece(None, piece, [memoryview(data[start : start + 100])])


def download(desk, suffix):
    desk.sent.clear()
    desk.download(suffix)
    assert not problems(desk)
    return desk.sent[0][1][0]


def problems(desk):
    return {
        step: html.unescape(problem.value) for step, problem in desk.page.problems.items() if problem.value
    }


def asked(desk):
    return {key for key, control in desk.form.controls.items() if "gpkit-asked" in control._dom_classes}


def choose(desk, **values):
    """client__name stands for the box "client.name"."""
    for key, value in values.items():
        desk.form.controls[key.replace("__", ".")].value = value


def click(desk, line):
    picture = desk.picture
    picture.handle({"kind": "press", "at": picture.canvas.handles[picture.lines.tolist().index(line)]})
    assert picture.canvas.error == ""


def unused(desk):
    return desk.report.result.data.lines[~desk.report.result.used].tolist()


def open_desk(folder):
    desk = Desk(folder)
    desk.picture.handle({"kind": "resize", "pixels": 450})  # small frames keep these tests quick
    desk.sent = []
    desk.transfer.send = lambda message, data=None: desk.sent.append((message, data))
    return desk


def saved_job(desk):
    return json.loads(download(desk, "json"))["job"]


def status(desk):
    return html.unescape(desk.keeper.status.value)

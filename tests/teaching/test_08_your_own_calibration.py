"""Lesson 8's form, driven as a user drives it."""

import html
import json
import os
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from lab_browser import CHROMIUM, browser_page, jupyter_lab, run_all

from gpkit.cli import main
from gpkit.teaching.desk import Desk

NOISE = np.random.default_rng(0).normal(0, 0.02, 12)
ROWS = [(10 + 5 * i, round(10.2 + 5.03 * i + NOISE[i], 3)) for i in range(12)]


def csv(header="Reference (°C),Reading (°C)", row="{x},{y}"):
    lines = (row.format(x=x, y=y, i=i + 1, z=i * 7 % 5) for i, (x, y) in enumerate(ROWS))
    return "\n".join([header, *lines]).encode()


@pytest.fixture(scope="module")
def shared_desk():
    desk = Desk()
    desk.picture.handle({"kind": "resize", "pixels": 450})  # small frames keep these tests quick
    return desk


@pytest.fixture
def desk(shared_desk, monkeypatch):
    desk = shared_desk
    upload(desk, b"")  # with no table, clearing the boxes fits nothing
    choose(desk, reference_u="", resolution="", at="", tolerance="", model="line")
    desk.form.details["client"]["name"].value = ""
    desk.reading.selected_index = None
    desk.sent = []
    monkeypatch.setattr(desk.transfer, "send", lambda message, data=None: desk.sent.append((message, data)))
    return desk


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
    return {step: html.unescape(problem.value) for step, problem in desk.problems.items() if problem.value}


def asked(desk):
    return {key for key, control in desk.form.settings.items() if "gpkit-asked" in control._dom_classes}


def choose(desk, **values):
    for key, value in values.items():
        desk.form.settings[key].value = value


def click(desk, line):
    picture = desk.picture
    picture.handle({"kind": "press", "at": picture.canvas.handles[picture.lines.tolist().index(line)]})
    assert picture.canvas.error == ""


def unused(desk):
    return desk.report.result.data.lines[~desk.report.result.used].tolist()


def test_the_steps_on_the_warming_sensor(desk):
    choose(desk, model="")
    desk.example.value = "Sensor warming up (simulated)"
    assert unused(desk) == [23, 46]
    before = desk.report.context.headline.one_reading.budget.expanded.mean()
    click(desk, 23)
    assert 23 not in unused(desk)
    assert desk.report.context.headline.one_reading.budget.expanded.mean() > before
    click(desk, 23)
    click(desk, 65)
    assert unused(desk) == [23, 46, 65]
    assert desk.report.result.last.stated.grid[-1] < 120
    choose(desk, model="line")
    assert {"residual-structure", "too-simple"} & {finding.code for finding in desk.report.context.findings}
    assert "Simulated" in json.loads(download(desk, "json"))["job"]["report"]["remarks"]


def test_the_steps_on_the_thermometer(desk, prose):
    desk.example.value = "Thermometer (the GUM)"
    choose(desk, reference_u="0.005")
    assert desk.report.result.last.stated.span.budget.expanded.min() > 1.96 * 0.005
    assert "0.2, then 0.175, then 0.1" in prose("08_your_own_calibration")
    for tolerance, verdict in {"0.2": "pass", "0.175": "conditional-pass", "0.1": "fail"}.items():
        choose(desk, tolerance=tolerance)
        assert desk.report.result.verdict == verdict
    upload(desk, csv())
    job = desk.report.context.job
    assert (job.model, job.reference_u, job.tolerance) == ("auto", None, None)


def test_it_gives_what_the_command_line_gives(desk, tmp_path):
    upload(desk, csv())
    choose(desk, reference_u="0.005", at="20, 40")
    desk.first.value, desk.last.value = 5, 4
    desk.choose_lines(False)
    (tmp_path / "bath.csv").write_bytes(csv())
    options = "--model line --x Reference --y Reading --reference-u 0.005 --at 20,40 --exclude 4-5"
    assert (
        main(["report", str(tmp_path / "bath.csv"), *options.split(), "-o", str(tmp_path / "out.json")]) == 0
    )
    assert json.loads(download(desk, "json")) == json.loads((tmp_path / "out.json").read_bytes())

    desk.form.details["client"]["name"].value = "A client"
    upload(desk, csv(), "next.csv")
    saved = json.loads(download(desk, "json"))
    assert desk.sent[0][0]["name"] == "next-report.json"
    assert (saved["excluded_rows"], saved["job"]["client"]) == ([], {"name": "A client"})


def test_each_doubt_shows_beside_the_control_that_settles_it(desk):
    for data, step, answers in [
        (csv("A,B,C", "{z},{x},{y}"), "columns", {"x": "B", "y": "C"}),
        (csv("A\tB", "{i},250\t{x}"), "file", {"decimal": ","}),
        (csv("Day,B", "{i:02}/03/2024,{y}"), "file", {"date_order": "dmy"}),
        (csv("A;B", "p;{x};{y}"), "file", {"names": "Tag, A, B"}),
    ]:
        upload(desk, data)
        assert list(problems(desk)) == [step]
        assert asked(desk) >= answers.keys()
        assert desk.report is None and all(button.disabled for button in desk.outputs)
        assert step != "file" or desk.reading.selected_index == 0
        choose(desk, **answers)
        assert not problems(desk) and not asked(desk)
        assert None not in [desk.form.reading[key].index for key in ("sheet", "decimal", "date_order")]
        assert desk.report.model.used.sum() == 12 and desk.picture.canvas.error == ""


def test_bad_input_gets_a_message_and_can_be_put_right(desk):
    for data, message in [(b"", "bath.csv"), (csv().replace(b"\n20,", b"\n2O,"), "line 4")]:
        upload(desk, data)
        assert message in problems(desk)["file"]
    upload(desk, csv())
    for typed in ("0,005", "-1"):
        choose(desk, reference_u=typed)
        assert list(problems(desk)) == ["uncertainty"] and asked(desk) == {"reference_u"}
    choose(desk, reference_u="")
    desk.first.value, desk.last.value = 1, 99
    desk.choose_lines(False)
    assert "needs at least" in problems(desk)["fit"]
    desk.choose_lines(None)
    assert unused(desk) == []
    desk.transfer.take_piece(None, {"name": "huge.csv", "size": 10**10, "start": 0}, [b"1"])
    assert "the limit" in problems(desk)["file"]


def test_another_sheet_and_a_further_input(desk, tmp_path):
    book = openpyxl.Workbook()
    for sheet, extra in ((book.active, 0), (book.create_sheet("Second"), 1)):
        sheet.append(["Load", "Output", "Room"][: 2 + extra])
        for i, row in enumerate(ROWS):
            sheet.append([*row, 20 + i * 7 % 5][: 2 + extra])
    book.save(tmp_path / "book.xlsx")
    upload(desk, (tmp_path / "book.xlsx").read_bytes(), "book.xlsx")
    assert "--sheet" in problems(desk)["file"]
    choose(desk, sheet="Sheet")
    click(desk, 3)
    choose(desk, sheet="Second", further=["Room"])
    assert desk.report.model.names == ("Load", "Room")
    assert unused(desk) == [] and desk.picture.canvas.error == ""


def test_users_text_stays_text(desk):
    odd = r"<b>a</b> $\x$"
    upload(desk, csv(f"{odd},Reading"), f"{odd}.csv")
    desk.form.details["client"]["name"].value = odd
    assert odd not in download(desk, "html").decode()
    shown = "".join(note.value for note in desk.notes.values())
    assert odd not in shown and html.escape(odd) in shown
    assert desk.picture.canvas.error == "" and odd in desk.picture.below.get_xlabel()
    choose(desk, resolution=odd)
    assert html.escape(odd) in desk.problems["uncertainty"].value


def test_tables_samples_and_last_years_calibration(desk):
    upload(desk, csv())
    desk.compare("last-year.json", download(desk, "json"))
    assert "no clear change" in desk.notes["uncertainty"].value
    assert json.loads(download(desk, "json"))["job"]["previous"] == "last-year.json"
    desk.compare("notes.json", b"{}")
    assert ">notes.json is not a gpkit calibration" in problems(desk)["uncertainty"]
    desk.compare("", b"")
    desk.tabulate("h")
    assert b"double gpkit_convert(double reading)" in desk.sent[-1][1][0]
    desk.form.new_readings["by"].value = "Sample"
    desk.convert("new.csv", b"Sample,Signal\nA,5.0\nA,5.2\n")
    assert desk.sent[-1][1][0].splitlines()[1].startswith(b"A,2,5.1,")


@pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="Chromium is not on PATH.")
def test_upload_and_download_in_a_browser(tmp_path):
    name = "08_your_own_calibration.ipynb"
    shutil.copy(Path(__file__).parents[2] / "notebooks" / name, tmp_path)
    (tmp_path / "bath.csv").write_bytes(csv())
    with jupyter_lab(tmp_path) as (url, token), browser_page() as page:
        page.goto(f"{url}lab/tree/{name}?token={token}")
        run_all(page)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files(tmp_path / "bath.csv")
        page.get_by_text("12 of 12 readings used").wait_for()
        page.locator(".gpkit-desk .widget-tab input").first.fill("A client")
        with page.expect_download() as sent:
            page.get_by_role("button", name="Download calibration").click()
        saved = json.loads(sent.value.path().read_bytes())
    assert (saved["n_used"], saved["job"]["client"]) == (12, {"name": "A client"})

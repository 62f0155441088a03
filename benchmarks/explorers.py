"""Time the live figures in real JupyterLab and Chromium, and each lesson's Run All.

python -m benchmarks.explorers [--scale 2] [--only NAME...] [--no-lessons]
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from gpkit.teaching import build
from gpkit.teaching.catalogue import all_explorers
from gpkit.teaching.delivery import course
from gpkit.teaching.explorers.sketchpad import Sketchpad
from gpkit.teaching.style import use_style
from tests.teaching.lab_browser import browser_page, jupyter_lab, run_all, settle

PER_NOTEBOOK = 8  # about as many explorers as the longest lesson shows
KEYS = {
    "slider": ["ArrowRight", "ArrowLeft"],
    "checkbox": ["Space", "Space"],
    "combobox": ["ArrowDown", "ArrowUp"],
    "button": ["Enter", "Enter"],
}
# The usual way to make the Sketchpad figure: the same drawing code, on a new figure each time.
INTERACT = """
import matplotlib.pyplot as plt
from ipywidgets import FloatLogSlider, interact
from matplotlib_inline.backend_inline import set_matplotlib_formats
from types import SimpleNamespace
from gpkit.teaching.explorers.sketchpad import Sketchpad
from gpkit.teaching.explorers.common.sketch import frame

set_matplotlib_formats("{format}")
pad = Sketchpad()

@interact(length_scale=FloatLogSlider(1, min=-0.7, max=1, step=0.017))
def redraw(length_scale):
    figure = plt.figure(figsize=pad.size)
    pad.axes = pad.points.axes = frame(figure.subplots(), pad.axes.get_title())
    pad.length_scale = SimpleNamespace(value=length_scale)
    pad.draw()
    figure.legend(loc="outside lower center", ncols=4)
    plt.show()
"""
# Both clocks are the browser's: from the input event to the animation frame that shows the new picture.
STOPWATCH = """() => {
    for (const name of ["keydown", "pointerup"])
        addEventListener(name, (e) => { window.began = e.timeStamp }, true);
    const stop = () => requestAnimationFrame(() => { window.shown = performance.now() });
    for (const name of ["gpkit-painted", "load"]) document.addEventListener(name, stop, true);
}"""


def control_delays(page, widget, count=10):
    """Milliseconds from key press to picture, moving the first control of the first kind in KEYS."""
    role = next((role for role in KEYS if widget.get_by_role(role).count()), None)
    if role is None:
        return []
    control, keys, delays = widget.get_by_role(role).first, KEYS[role], []
    control.focus()
    if role == "slider" and control.get_attribute("aria-valuenow") == control.get_attribute("aria-valuemax"):
        keys = keys[::-1]
    for key in keys * (count // 2):
        page.keyboard.press(key)
        time.sleep(0.3)  # questioning the page now would slow what is being timed
        page.wait_for_function("window.shown > window.began", polling=50, timeout=20_000)
        delays.append(page.evaluate("shown - began"))
    return delays


def drag_delay(page, explorer, start):
    """Milliseconds from letting go, after a second of dragging, to the last picture: 0 if it kept up."""
    box = explorer.locator(".gpkit-stage").bounding_box()
    x, y = box["x"] + start[0] * box["width"], box["y"] + (1 - start[1]) * box["height"]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + (40 if start[0] < 0.5 else -40), y + 20, steps=60)
    page.mouse.up()
    time.sleep(0.3)
    settle(page, explorer)
    page.wait_for_timeout(150)
    return max(page.evaluate("shown - began"), 0)


@contextlib.contextmanager
def running(kinds, scale, *more_cells):
    """A page on which a notebook with these explorers has been run."""
    cells = [
        "from gpkit.teaching.style import use_style; use_style()",
        *(f"from {kind.__module__} import {kind.__name__}; {kind.__name__}()" for kind in kinds),
        *more_cells,
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(folder) as (url, token),
        browser_page(device_scale_factor=scale) as page,
    ):
        notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells], metadata=build.METADATA)
        nbformat.write(notebook, Path(folder, "timed.ipynb"))
        page.goto(f"{url}lab/tree/timed.ipynb?token={token}")
        run_all(page)
        page.locator(".gpkit-stage").nth(len(kinds) - 1).wait_for(state="attached")
        page.evaluate(STOPWATCH)
        yield page


def race_interact(scale):
    with running([Sketchpad], scale, INTERACT.format(format="retina" if scale > 1 else "png")) as page:
        page.locator(".widget-interact img").wait_for()
        settle(page, page.locator(".gpkit-explorer"))
        delays = {".gpkit-explorer": [], ".widget-interact": []}
        for selector in list(delays) * 4:  # taking turns, so that both meet the same load
            page.locator(selector).evaluate("element => element.scrollIntoView({block: 'center'})")
            page.wait_for_timeout(500)
            delays[selector] += control_delays(page, page.locator(selector))
    ours, theirs = map(statistics.median, delays.values())
    print(f"Slider to picture: {ours:.0f} ms; with interact {theirs:.0f} ms; ratio {theirs / ours:.1f}")


def time_explorers(kinds, scale):
    print(f"\n{'explorer':24}{'control, median':>16}{'worst':>10}{'drag settles':>14}")
    for first in range(0, len(kinds), PER_NOTEBOOK):
        group = kinds[first : first + PER_NOTEBOOK]
        with running(group, scale) as page:
            for kind, explorer in zip(group, page.locator(".gpkit-explorer").all(), strict=True):
                settle(page, explorer)
                delays, handles = control_delays(page, explorer), kind().canvas.handles
                figures = [statistics.median(delays), max(delays)] if delays else [None, None]
                figures.append(drag_delay(page, explorer, handles[0]) if handles else None)
                texts = ["-" if figure is None else f"{figure:.0f} ms" for figure in figures]
                print("{:24}{:>16}{:>10}{:>14}".format(kind.__name__, *texts), flush=True)


def time_lessons():
    print(f"\n{'lesson':32}Run All, with the kernel's start")
    for lesson in course.lessons():
        start = time.perf_counter()
        build.run(lesson)
        print(f"{lesson.stem:32}{time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="the screen's pixel ratio")
    parser.add_argument("--only", nargs="*", help="class names of explorers")
    parser.add_argument("--no-lessons", action="store_true")
    arguments = parser.parse_args()
    use_style()
    race_interact(arguments.scale)
    chosen = [kind for kind in all_explorers() if arguments.only is None or kind.__name__ in arguments.only]
    time_explorers(chosen, arguments.scale)
    if not arguments.no_lessons:
        time_lessons()

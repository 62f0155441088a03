"""A learner's first minutes: `gpkit lab`, in a real browser on a dense screen."""

import os

import pytest
from lab_browser import CHROMIUM, browser_page, command, jupyter_lab, run_all, settle
from playwright.sync_api import expect

from gpkit.teaching.delivery.course import OPEN_AT_FIRST, WIDGET_VIEW

pytestmark = pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="Chromium is not on PATH.")
GPKIT_LAB = ("-c", "from gpkit.cli import main; main()", "lab")
expect.set_options(timeout=60_000)


def test_a_first_visit(tmp_path):
    assert CHROMIUM, "CI needs Chromium on PATH."
    with jupyter_lab(tmp_path, GPKIT_LAB) as (url, token), browser_page(device_scale_factor=2) as page:
        page.goto(f"{url}lab?token={token}")
        expect(page.locator("#jp-main-dock-panel .lm-TabBar-tabLabel")).to_have_text(list(OPEN_AT_FIRST))
        expect(page.locator(".jp-RenderedImage img").first).to_be_visible()

        run_all(page)
        explorer = page.locator(".gpkit-explorer")
        settle(page, explorer)
        stage, readout = explorer.locator(".gpkit-stage"), explorer.locator(".gpkit-readout")
        box = stage.bounding_box()

        def changes_the_picture(action):
            settle(page, explorer)
            before = stage.evaluate("stage => stage.firstChild.toDataURL()")
            action()
            page.wait_for_function(
                "([stage, before]) => stage.firstChild.toDataURL() != before",
                arg=[stage.element_handle(), before],
            )

        def place(x, y):
            return box["x"] + x * box["width"], box["y"] + y * box["height"]

        changes_the_picture(lambda: explorer.get_by_role("slider").first.press("ArrowRight"))

        page.mouse.click(*place(0.8, 0.3))
        expect(readout).to_contain_text("Readings: 4.")
        page.mouse.down()
        changes_the_picture(lambda: page.mouse.move(*place(0.9, 0.6), steps=10))
        page.mouse.up()
        page.mouse.click(*place(0.9, 0.6), button="right")  # removes the point only if it arrived
        expect(readout).to_contain_text("Readings: 3.")

        page.keyboard.press("Enter")
        expect(readout).to_contain_text("Readings: 4.")
        changes_the_picture(
            lambda: [page.keyboard.press(key) for key in ("n", "Enter", "Shift+ArrowUp", "Enter")]
        )
        page.keyboard.press("x")  # must not cut the cell
        page.keyboard.press("Delete")
        expect(readout).to_contain_text("Readings: 3.")

        changes_the_picture(explorer.get_by_role("button", name="Play").click)
        expect(explorer.locator(".gpkit-error")).to_be_empty()

        command(page, "docmanager:save")
        saved = (tmp_path / "gpkit-lessons" / OPEN_AT_FIRST[0]).read_text(encoding="utf-8")
        assert "codemirror_mode" in saved  # JupyterLab wrote this file
        assert '"image/png"' in saved
        assert WIDGET_VIEW not in saved

"""The certificate as a client gets it. All data are simulated."""

import io
import os
import re
import shutil
from itertools import pairwise

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from test_formats import pages, table
from test_structure import CYCLES, LOOP
from test_verdicts import GAUGE, HEADER, POINTS, codes, gauge, saved

from gpkit import make_report
from gpkit.report.document import Bullets, Facts, Figure, Heading, Listing

CHROMIUM = shutil.which("chromium")
CERTIFICATE = "NMI2026PRESSURE00123456789012345678901234"
IDENTITY = {
    "lab": {"name": "Example lab", "address": "1 Example Road", "contact": "lab@example.org"},
    "client": {"name": "Example client", "address": "2 Example Road\nExampletown"},
    "item": {"description": "Gauge", "manufacturer": "Example", "model": "G-1", "serial": "007"},
    "report": {"number": "R&D-12", "calibrated": "2026-05-04", "procedure": "P-7", "conditions": "21 °C"},
    "standards": [
        {
            "name": "Balance",
            "certificate": CERTIFICATE,
            "valid_until": "2027-01-31",
            "traceability": "NMI " * 12,
        }
    ],
}


def tiles(report):
    return dict(
        next(b for b in report.document().blocks if isinstance(b, Facts) and b.style == "tiles").items
    )


def jobs(csv):
    sixty, repeats = np.linspace(0, 118, 60), np.tile(np.repeat(POINTS, 3), 2)
    yield csv(HEADER, CYCLES, LOOP)
    yield csv(HEADER, sixty, gauge(sixty))
    states = np.repeat(["As found", "As left"], 33)
    yield csv(f"State,{HEADER}", states, repeats, gauge(repeats, 0.3 * (states == "As found")))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_an_ordinary_job_is_two_pages_with_its_signatures(csv, lang):
    for file in jobs(csv):
        report = make_report(file, lang=lang, **GAUGE, **IDENTITY)
        text = pages(report)
        assert len(text) == 2 and re.search("Approved by|批准人", text[1])
        assert sum(isinstance(block, Figure) for block in report.document().blocks) == 1
        assert not re.search(r"\blines? \d|第 \d+ 行|Weights|advice|SHA-256", " ".join(text))


def test_details_follow_the_signatures_and_no_section_is_empty_or_repeated(csv):
    report = make_report(csv(HEADER, CYCLES, LOOP), details=True, exclude=5, **GAUGE, **IDENTITY)
    blocks = report.document().blocks
    signed = next(at for at, block in enumerate(blocks) if getattr(block, "style", "") == "signatures")
    after = [block.text for block in blocks[signed:] if isinstance(block, Heading)]
    assert {"Uncertainty budget", "Checks", "Where to measure next (advice)", "Data", "Record"} <= set(after)
    assert len(set(after)) == len(after)
    assert not any(isinstance(a, Heading) and isinstance(b, Heading) for a, b in pairwise(blocks))


@pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="Chromium is not on PATH.")
def test_the_html_prints_whole_and_reads_on_a_phone(csv):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 800})
        for file in jobs(csv):
            page.set_content(make_report(file, **GAUGE, **IDENTITY).render("html").decode())
            assert len(PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages) == 2
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            verdict = page.locator("td.pass").last.bounding_box()
            assert verdict["x"] + verdict["width"] <= 390
            assert page.locator("svg text:visible").first.bounding_box()["height"] >= 10

        file = csv("Referenztemperatur (°C),Prüflingsanzeigetemperatur (°C)", CYCLES, LOOP)
        page.set_viewport_size({"width": 672, "height": 800})  # A4 inside its margins
        page.emulate_media(media="print")
        page.set_content(make_report(file, details=True, **GAUGE).render("html").decode())
        edges = page.eval_on_selector_all("table", "all => all.map(t => t.getBoundingClientRect().right)")
        assert max(edges) <= 672.5


def test_a_thermometers_headline_is_in_degrees(csv):
    x = np.repeat(POINTS, 3)
    ohms = 100 + 0.39 * x + np.random.default_rng(0).normal(0, 0.002, 33)
    for header in ("Reference (°C),Resistance (Ω)", "Temperature (°C),Resistance (Ω)"):
        report = make_report(csv(header, x, ohms))
        size, unit = tiles(report)["Largest uncertainty at the points (95%)"].lstrip("±").split()
        assert (float(size), unit) == (
            pytest.approx(report.result.last.budget.expanded.max() / 0.39, rel=0.05),
            "°C",
        )
        assert "straight line subtracted" in report.render("html").decode()  # and so no plot of a bare line


@pytest.mark.parametrize("options", [{}, {"at": [50, 140]}, {"floor": 0.0344}, {"k": 3}])
def test_no_table_has_a_larger_u_than_page_one(csv, options):
    report = make_report(csv(HEADER, POINTS, gauge(POINTS, POINTS**2 / 1e5)), **GAUGE, **options)
    largest = max(float(text[1:].split()[0]) for text in tiles(report).values() if text.startswith("±"))
    sizes = [
        float(row[at].text)
        for block in report.document("xlsx").blocks
        if isinstance(block, Listing)
        for at, heading in enumerate(block.header)
        for row in block.rows
        if re.match(r"U[ ,]", heading)
    ]
    assert len(sizes) > 30 and max(sizes) <= largest
    assert min(sizes) >= options.get("floor", 0)


def test_a_u_that_is_a_large_share_of_the_range_is_a_finding(csv):
    assert "large-uncertainty" in codes(saved(csv(HEADER, POINTS, gauge(POINTS)), reference_u=10))
    assert "large-uncertainty" not in codes(saved(csv(HEADER, POINTS, gauge(POINTS)), reference_u=0.1))


@pytest.mark.parametrize(
    ("valid_until", "code"),
    [
        ("2026-05-04", None),
        ("2026-05", None),
        ("2026-05-03", "expired-standard"),
        ("30.04.2026", "expired-standard"),
        ("2026年4月30日", "expired-standard"),
        ("April 2026", "expired-standard"),
        ("01/06/2026", "unclear-expiry"),
        ("06/07/2026", None),
        ("see the label", "unclear-expiry"),
    ],
)
def test_an_expired_standard_is_on_page_one(csv, valid_until, code):
    options = {
        "report": {"calibrated": "2026-05-04"},
        "standards": [{"name": "Balance", "valid_until": valid_until}],
    }
    report = make_report(csv(HEADER, [5, 5], [5.1, 5.2]), reference_u=0.01, **options)
    assert [finding.code for finding in report.context.findings] == [code] * bool(code)
    assert ("“Balance”" in report.render("html").decode()) == bool(code)


def test_a_workbook_is_named_with_its_sheet_and_every_sheet_has_the_number():
    book = openpyxl.Workbook()
    book.active.title = "Run 2"
    for row in [HEADER.split(","), *zip(POINTS, gauge(POINTS), strict=True)]:
        book.active.append(row)
    book.save("book.xlsx")
    report = make_report("book.xlsx", **IDENTITY)
    assert "sheet “Run 2”" in pages(report)[0]
    sheets = openpyxl.load_workbook(io.BytesIO(report.render("xlsx"))).worksheets
    assert len(sheets) > 6 and {sheet["A1"].value for sheet in sheets} == {"Report no. R&D-12"}


def test_a_long_certificate_number_stays_in_its_column(csv):
    last = PdfReader(io.BytesIO(make_report(csv(HEADER, CYCLES, LOOP), **IDENTITY).render("pdf"))).pages[-1]
    lines = last.extract_text().replace("\u200b", "")
    assert CERTIFICATE not in lines and CERTIFICATE in lines.replace("\n", "")


def test_raw_readings_keep_their_digits_and_a_term_its_own_unit(csv):
    y = POINTS + np.random.default_rng(0).normal(0, 1, 11).round(9)
    type_b = [{"name": "Room", "half_width": 2, "sensitivity": 0.001, "unit": "K"}]
    report = make_report(csv(HEADER, POINTS, y.round(9)), type_b=type_b)
    assert [row[2].text for row in table(report, "The readings").rows] == [f"{value:.9f}" for value in y]
    assert next(row[2].text for row in table(report, "budget").rows if row[0].text == "Room") == "1.15\u00a0K"


def test_elapsed_time_counts_on_past_a_day(csv):
    hours = np.arange(0, 73, 3)
    report = make_report(csv("Elapsed,Voltage (V)", [f"{hour}:00:00" for hour in hours], gauge(hours / 100)))
    assert tiles(report)["Calibrated range"] == "00:00 to 72:00"


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_pdf_holds_every_sentence(csv, lang):
    report = make_report(csv(HEADER, CYCLES, LOOP), details=True, lang=lang, exclude=5, **GAUGE, **IDENTITY)
    text = re.sub(r"[\s\u200b]", "", "".join(pages(report)))
    for block in report.document().blocks:
        for sentence in block.items if isinstance(block, Bullets) else [getattr(block, "text", "")]:
            assert re.sub(r"\s", "", sentence)[:20] in text


def test_set_points_are_shown_without_the_noise_of_binary_arithmetic(csv):
    x = np.array([0.100000000000023] * 3 + [15.16, 15.17, 15.17, 30.29, 30.3, 30.3])
    report = make_report(csv(HEADER, x, np.repeat([0.1875, 14.875, 29.625], 3)), resolution=0.0625)
    assert [row[0].text for row in table(report, "Measured").rows] == ["0.100", "15.167", "30.297"]

"""From a file to a report, step by step. The numbers come from `make_report`, as the command line's do."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from gpkit import datasets
from gpkit.errors import InputError
from gpkit.report import Report, make_report
from gpkit.tables import Table, TableError, read_table
from gpkit.tables.errors import SheetError
from gpkit.teaching.desk import notices
from gpkit.teaching.desk.form import Form, filled, menu
from gpkit.teaching.desk.picture import Picture
from gpkit.teaching.desk.transfer import Transfer
from gpkit.teaching.desk.uses import Uses
from gpkit.teaching.widgets.explorer import Control

EXAMPLES = {
    "Sensor warming up (simulated)": datasets.sensor_warmup,
    "Thermometer (the GUM)": datasets.gum_thermometer,
    "Ozone monitor (NIST)": datasets.norris,
}
STEPS = {
    "file": "1. Open your file",
    "columns": "2. Pick the columns",
    "fit": "3. Check the fit",
    "uncertainty": "4. Add what the readings cannot show",
    "report": "5. Fill in the details, and download",
    "use": "6. Put the calibration to use, if you wish",
}
FORMATS = {"pdf": "PDF", "html": "HTML", "xlsx": "Excel", "json": "calibration (JSON)"}
TABLES = {"csv": "CSV", "xlsx": "Excel", "h": "C header"}


class Desk:
    """Shows itself in a notebook. `report` is the current fit, or None while a message stands."""

    def __init__(self) -> None:
        self.table: Table | None = None
        self.report: Report | None = None
        self.choices: dict[int, bool] = {}  # line: whether the user wants it used
        self.credit = ""  # only an example has one
        self._is_working = False
        self.form, self.picture = Form(), Picture(self.toggle)
        self.problems = {step: widgets.HTML() for step in STEPS}
        self.notes = {step: widgets.HTML() for step in STEPS}
        self.transfer = Transfer("Upload a file", self.open, partial(self._complain, "file"))
        self.uses, self.previous = Uses(), ""
        self.earlier = Transfer(
            "Compare with a saved calibration", self.compare, partial(self._complain, "uncertainty")
        )
        self.forget = _button("Stop comparing", self.compare, "", b"")
        self.converter = Transfer("Convert a file of readings", self.convert, partial(self._complain, "use"))
        self.tables = [_button(f"Lookup table: {name}", self.tabulate, kind) for kind, name in TABLES.items()]
        self.example = menu("or open an example", *((name, name) for name in EXAMPLES))
        self.first, self.last = (
            widgets.IntText(2, description=word, layout={"width": "165px"}) for word in ("Lines", "to")
        )
        self.outputs = [
            _button(f"Download {name}", self.download, suffix) for suffix, name in FORMATS.items()
        ]
        self.outputs.append(_button("Preview", self.preview))
        form = self.form
        self.reading = widgets.Accordion(
            [_row(*form.reading.values())], titles=["How the file is read (only if a message asks)"]
        )
        self.controls = {
            "file": form.reading,
            "columns": form.columns,
            "fit": form.fit,
            "uncertainty": form.uncertainty | form.questions,
            "report": {"lang": form.lang},
        }
        self.widget = self._laid_out()
        for step, controls in self.controls.items():
            for key, control in controls.items():
                control.observe(partial(self._changed, step, key), "value")
        self.example.observe(lambda _: self._open_example(), "value")
        self._open_example()

    def open(self, name: str, data: bytes, credit: str = "") -> None:
        """What belonged to the last file is forgotten. The typed uncertainties and details stay."""
        with self._working("file"):
            if self.credit:  # a practice value must not reach a real report
                self.form.forget_settings()
            self.name, self.data, self.credit = name, data, credit
            if not credit:
                self.example.index = None
            self.choices, self.previous = {}, ""
            self.form.forget_file()
            self._fit(read=True)

    def toggle(self, line: int) -> None:
        """Overrule the fit about one reading or, if that is done already, hand it back."""
        if self.report is None:
            return
        with self._working("fit"):
            if self.choices.pop(line, None) is None:
                self.choices[line] = line not in self.report.result.data.lines[self.report.result.used]
            self.first.value = self.last.value = line
            self._fit()

    def choose_lines(self, use: bool | None) -> None:
        """For the lines in the two boxes. None undoes every choice."""
        with self._working("fit"):
            if use is None:
                self.choices = {}
            elif self.table:
                low, high = sorted((self.first.value, self.last.value))
                lines = [line for line in self.table.lines.tolist() if low <= line <= high]
                if not lines:
                    raise InputError(f"There are no data on lines {low} to {high}.")
                self.choices |= dict.fromkeys(lines, use)
            self._fit()

    def download(self, suffix: str) -> None:
        with self._working("report"):
            self._send("report", f"{Path(self.name).stem}-report.{suffix}", self._finished().render(suffix))

    def compare(self, name: str, data: bytes) -> None:
        """With an earlier calibration's JSON or, without a name, with none."""
        with self._working("uncertainty"):
            self.previous = name and str(self.uses.keep(name, data))
            self._fit()

    def tabulate(self, suffix: str) -> None:
        with self._working("use"):
            path = self.uses.table(self._finished(), Path(self.name).stem, suffix, filled(self.form.lookup))
            self._send("use", path.name, path.read_bytes())

    def convert(self, name: str, data: bytes) -> None:
        with self._working("use"):
            readings, choices = self.uses.keep(name, data), filled(self.form.new_readings)
            path = self.uses.values(self._finished(), Path(self.name).stem, readings, choices)
            self._send("use", path.name, path.read_bytes())

    def preview(self) -> None:
        with self._working("report"):
            self.notes["report"].value = self._finished()._repr_html_()

    def _send(self, step: str, name: str, data: bytes) -> None:
        self.transfer.download(name, data)
        self.notes[step].value = notices.tagged("p", f"Sent {name} to your browser's downloads.")

    def _open_example(self) -> None:
        if self.example.value:
            example = EXAMPLES[self.example.value]()
            self.open(example.path.name, example.path.read_bytes(), example.credit)

    def _changed(self, step: str, key: str, _change: object) -> None:
        if not self._is_working:
            with self._working(step):
                if key == "sheet":
                    self.choices = {}  # they were another sheet's lines
                self._fit(read=step == "file")

    def _make(self, **identity: Any) -> Report:
        lines: dict[str, Any] = {
            key: sorted(line for line, use in self.choices.items() if use == wanted)
            for key, wanted in (("include", True), ("exclude", False))
        }
        options = self.form.options() | {"previous": self.previous or None}
        return make_report(self.data, name=self.name, **options, **lines, **identity)

    def _finished(self) -> Report:
        identity = self.form.identity()
        if self.credit:
            details = identity.setdefault("report", {})
            details["remarks"] = f"{details.get('remarks', '')} Example data: {self.credit}".strip()
        return self._make(**identity)

    def _fit(self, read: bool = False) -> None:
        """Whatever fails, nothing of the last result is left on show or on offer."""
        self.report = None
        self.notes["report"].value = self.notes["use"].value = ""
        self.forget.layout.display = None if self.previous else "none"
        try:
            if read or self.table is None:
                self.table, self.notes["file"].value = None, ""
                self.table = read_table(self.data, self.name, **self.form.reading_options())
                self.notes["file"].value = notices.about_table(self.table, self.credit)
                self.form.offer(self.table)
            self.report = self._make()
        except SheetError as error:
            self.form.offer_sheets(error.sheets)
            raise
        finally:
            self.notes["fit"].value = self.notes["uncertainty"].value = ""
            self.picture.show(self.report)
            for button in (*self.outputs, *self.tables):
                button.disabled = self.report is None
        self.notes["fit"].value = notices.about_fit(self.report)
        self.notes["uncertainty"].value = notices.about_uncertainty(self.report)

    @contextmanager
    def _working(self, step: str) -> Iterator[None]:
        """Jupyter hides an error in a callback, so each is shown as a message."""
        self._is_working = True
        self.widget.add_class("gpkit-working")
        for problem in self.problems.values():
            problem.value = ""
        for control in self.form.settings.values():
            control.remove_class("gpkit-asked")
        try:
            yield
        except (InputError, OSError, MemoryError) as error:
            is_unread = isinstance(error, TableError) and step not in ("fit", "uncertainty", "use")
            self._complain("file" if is_unread else step, self.uses.without_folder(error))
        except Exception as error:
            self._complain(step, f"{type(error).__name__}: {error}")
        finally:
            self._is_working = False
            self.widget.remove_class("gpkit-working")

    def _complain(self, step: str, message: str) -> None:
        """Beside the controls that the message asks for, if it names any."""
        asked = {option.replace("-", "_") for option in re.findall(r"(?:(?<!\S)--|at `)([a-z_-]+)", message)}
        asked = set() if step == "use" else asked  # its options are for another file
        for place, controls in reversed(self.controls.items()):
            for key in asked & controls.keys():
                controls[key].add_class("gpkit-asked")
                step = place
        if asked & self.form.reading.keys():
            self.reading.selected_index = 0
        self.problems[step].value = notices.problem(message)

    def _laid_out(self) -> Control:
        form = self.form
        choosing = (("Exclude", False), ("Include", True), ("Undo my choices", None))
        details = [_row(*boxes.values()) for boxes in form.details.values()]
        buttons = [_button(word, self.choose_lines, use) for word, use in choosing]
        tabs = widgets.Tab(details, titles=[name.capitalize() for name in form.details])
        parts = {
            "file": [_row(self.transfer, self.example), self.reading],
            "columns": [_row(*form.columns.values())],
            "fit": [self.picture.widget, _row(self.first, self.last, *buttons), _row(*form.fit.values())],
            "uncertainty": [
                _row(*form.uncertainty.values()),
                _row(*form.questions.values(), self.earlier, self.forget),
            ],
            "report": [tabs, form.lang, _row(*self.outputs)],
            "use": [
                _row(*form.lookup.values(), *self.tables),
                _row(*form.new_readings.values(), self.converter),
            ],
        }
        children = []
        for step, heading in STEPS.items():
            children += [widgets.HTML(notices.tagged("h4", heading)), *parts[step]]
            children += [self.problems[step], self.notes[step]]
        return widgets.VBox(children).add_class("gpkit-desk")

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live form, and a still of its picture for wherever there is no kernel."""
        still, metadata = self.picture._repr_mimebundle_()
        return still | self.widget._repr_mimebundle_() | {"text/plain": still["text/plain"]}, metadata


def _row(*controls: Control) -> Control:
    return widgets.HBox(controls).add_class("gpkit-row")


def _button(label: str, action: Callable[..., None], *arguments: object) -> Control:
    button = widgets.Button(description=label, layout={"width": "auto"})
    button.on_click(lambda _: action(*arguments))
    return button

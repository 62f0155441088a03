"""The desk's controls. Each is named after the key of the job that it sets."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import ipywidgets as widgets

from gpkit.calibration.job import Details, Item, Lab, Party, Signatures, Standard
from gpkit.errors import InputError
from gpkit.tables import Column, Table, TableError
from gpkit.tables.options import DATE_ORDERS, DECIMALS
from gpkit.teaching.widgets.explorer import Control

AUTOMATIC = ("automatic", "")
NUMBERS = {"header": int} | dict.fromkeys(
    ("reference_u", "resolution", "noise_sd", "limits", "settled_within", "step", "max_error"), float
)
SECTIONS = {
    "client": Party,
    "item": Item,
    "lab": Lab,
    "standards": Standard,
    "report": Details,
    "signatures": Signatures,
}
STRUCTURE = {"stage": "Found/left (--stage)", "direction": "Up/down (--direction)", "run": "Cycle (--run)"}
HINTS = {
    "logo": "a PNG or SVG beside this notebook",
    "issued": "today",
    "conditions": "such as 23 °C, 45% RH",
}


def field(control: Control) -> Control:
    return control.add_class("gpkit-field")


def menu(label: str, *options: tuple[str, Any]) -> Control:
    return field(widgets.Dropdown(options=options, description=label))


def box(label: str, hint: str = "", *, live: bool = False) -> Control:
    """Unless `live`, its value changes only on Enter or on leaving it."""
    return field(widgets.Text(description=label, placeholder=hint, continuous_update=live))


class Form:
    def __init__(self) -> None:
        # Labels carry the command line's spelling, because the reader's messages use it.
        self.reading = {
            "sheet": menu("Sheet (--sheet)", AUTOMATIC),
            "decimal": menu(
                "Decimal mark (--decimal)",
                AUTOMATIC,
                *((f"{mark}  as in 1{mark}5", mark) for mark in DECIMALS),
            ),
            "date_order": menu("Dates (--date-order)", AUTOMATIC, *((order, order) for order in DATE_ORDERS)),
            "encoding": box("Encoding (--encoding)", "such as utf-8, gbk or cp1252"),
            "header": box("Line of names (--header)", "a line number, or 0 for none"),
            "names": box("Column names (--names)", "Time, Reference, Reading"),
        }
        self.columns = {
            "x": menu("Input (--x)", AUTOMATIC),
            "y": menu("Result (--y)", AUTOMATIC),
            "further": field(widgets.SelectMultiple(description="Also x (Ctrl-click)", rows=3)),
            "replicates": field(widgets.SelectMultiple(description="Also y (Ctrl-click)", rows=3)),
            **{key: menu(label, AUTOMATIC) for key, label in STRUCTURE.items()},
        }
        self.fit = {
            "model": menu(
                "Curve",
                ("let the readings decide", ""),
                ("Gaussian processes only", "gp"),
                ("straight line", "line"),
                ("quadratic", "quadratic"),
                *((f"polynomial of degree {degree}", f"poly{degree}") for degree in range(3, 7)),
                ("Callendar-Van Dusen", "cvd"),
                ("Steinhart-Hart", "steinhart-hart"),
                ("four-parameter logistic", "logistic"),
            ),
            "noise_sd": box("Noise sd, if known", "learned from the readings"),
        }
        self.uncertainty = {
            "reference": menu("Reference (--reference)", AUTOMATIC, *((a, a) for a in ("x", "y", "neither"))),
            "reference_u": box("Reference's u", "its certificate's U divided by k"),
            "resolution": box("Resolution", "the instrument's smallest step"),
            "at": box("State results at", "20, 25, 30"),
            "tolerance": box("Tolerance (--tolerance)", "0.5, 1%, 0.1%FS or LOWER:UPPER"),
            "nominal": box("Nominal (--nominal)", "a target for y, or 0=4,10=20"),
        }
        self.questions = {
            "limits": box("Detection (--limits)", "the chance of each error: 0.01"),
            "settled_within": box("Settled (--settled-within)", "how near its last value y must be"),
        }
        self.lookup = {
            "step": box("Rows every (--step)", "in the readings' unit"),
            "max_error": box("Or to within (--max-error)", "a tenth of the least U"),
        }
        self.new_readings = {
            "column": box("Readings (--column)", "found by name"),
            "by": box("Samples (--by)", "to convert each one's mean"),
        }
        self.lang = menu("Language", ("English", ""), ("中文", "zh"))
        self.details = {
            section: {
                key: box(key.replace("_", " ").capitalize(), HINTS.get(key, ""), live=True)
                for key in kind.__struct_fields__
            }
            for section, kind in SECTIONS.items()
        }
        self.of_fit = self.fit | self.uncertainty | self.questions
        self.settings = self.reading | self.columns | self.of_fit | {"lang": self.lang}

    def reading_options(self) -> dict[str, Any]:
        return filled(self.reading)

    def options(self) -> dict[str, Any]:
        """All that the fit depends on, as `make_report` takes it."""
        options = filled(self.settings)
        for key, axis in (("further", "x"), ("replicates", "y")):
            if further := options.pop(key, ()):
                if axis not in options:
                    raise InputError(f"Choose the main column, --{axis}, before further ones.")
                options[axis] = [options[axis], *further]
        if "at" in options:
            options["at"] = [point.strip() for point in options["at"].split(",") if point.strip()]
        return options

    def identity(self) -> dict[str, Any]:
        """What only the report's text depends on."""
        typed = {
            section: {key: box.value.strip() for key, box in boxes.items() if box.value.strip()}
            for section, boxes in self.details.items()
        }
        sections: dict[str, Any] = {section: values for section, values in typed.items() if values}
        if "standards" in sections:
            if "name" not in sections["standards"]:
                raise InputError("Give the reference standard a name, under Standards.")
            sections["standards"] = [sections["standards"]]
        return sections

    def forget_file(self) -> None:
        for control in self.reading.values():
            control.value = ""
        self.reading["sheet"].options = [AUTOMATIC]
        self.offer(None)

    def forget_settings(self) -> None:
        for control in self.of_fit.values():
            control.value = ""

    def offer(self, table: Table | None) -> None:
        """List the table's columns. A choice stays if it can, and the only possible one is made."""
        options = [(f"{c.number}: {c.label}", _key(table, c)) for c in table.numeric] if table else []
        keys = [key for _, key in options]
        x, y = self.columns["x"], self.columns["y"]
        chosen = [control.value if control.value in keys else "" for control in (x, y)]
        if table and chosen == ["", ""]:
            with suppress(TableError):  # make_report will ask for the columns
                inputs, output = table.choose()
                chosen = [_key(table, inputs[0]), _key(table, output)]
        for control, key in zip((x, y), chosen, strict=True):
            control.options = [("choose", ""), *options]
            control.value = key
        for further in (self.columns["further"], self.columns["replicates"]):
            others = [key for key in further.value if key in keys]
            further.options = options
            further.value = others
            further.layout.display = None if len(options) > 2 else "none"
        every = [(f"{c.number}: {c.label}", _key(table, c)) for c in table.columns] if table else []
        for control in (self.columns[key] for key in STRUCTURE):
            kept = control.value if control.value in [key for _, key in every] else ""
            control.options = [AUTOMATIC, *every]
            control.value = kept
            control.layout.display = None if len(every) > 2 else "none"
        if table:
            self.offer_sheets(table.sheets)

    def offer_sheets(self, names: Sequence[str]) -> None:
        sheet = self.reading["sheet"]
        if len(sheet.options) == 1:
            sheet.options = [AUTOMATIC, *((name, name) for name in names)]


def _key(table: Table, column: Column) -> str | int:
    """Its name, unless another column answers to that too."""
    with suppress(TableError):
        if table.column(column.name).number == column.number:
            return column.name
    return column.number


def filled(controls: dict[str, Control]) -> dict[str, Any]:
    values = {}
    for key, control in controls.items():
        value = control.value.strip() if isinstance(control, widgets.Text) else control.value
        if value in ("", ()):
            continue
        try:
            values[key] = NUMBERS[key](value) if key in NUMBERS else value
        except ValueError:
            example = "3" if NUMBERS[key] is int else "0.005"
            raise InputError(
                f'--{key.replace("_", "-")}: "{value}" is not a number like {example}.'
            ) from None
    return values

"""Where everything stands. What is seldom needed is folded away."""

import ipywidgets as widgets

from gpkit.teaching.desk import notices
from gpkit.teaching.desk.fields import IDENTITY
from gpkit.teaching.desk.form import Form
from gpkit.teaching.widgets.explorer import Control

STEPS = {
    "file": "1. Open your file",
    "columns": "2. Pick the columns",
    "fit": "3. Check the fit",
    "uncertainty": "4. Add what the readings cannot show",
    "report": "5. Fill in the details, and download",
    "use": "6. Put the calibration to use, if you wish",
}
# Each step's parts, from the top. A part is a group of boxes, or some of the desk's own controls, or both.
PARTS = {
    "file": ["opening", "reading"],
    "columns": ["columns", "structure"],
    "fit": ["picture", "model", "noise"],
    "uncertainty": ["uncertainty", "budget", "type_b", "conformity", "questions"],
    "report": [*IDENTITY, "pages"],
    "use": ["lookup", "new", "new_reading"],
}
FOLDS = {
    "reading": "How the file is read, if a message asks",
    "structure": "Stages, directions, cycles and more columns",
    "noise": "Noise, transforms and outliers",
    "budget": "A u for each point, k, and the smallest U",
    "type_b": "Further uncertainties, of type B",
    "conformity": "Nominal values, full scale and the decision rule",
    "questions": "Change since last time, detection limits and settling",
    "lookup": "Make a lookup table",
    "new": "Convert new readings",
    "new_reading": "How the new readings are read, if a message asks",
}
STEP_OF = {part: step for step, parts in PARTS.items() for part in parts}


class Page:
    def __init__(self, form: Form, extras: dict[str, list[Control]]) -> None:
        self.form = form
        self.problems = {step: widgets.HTML() for step in STEPS}
        self.notes = {step: widgets.HTML() for step in STEPS}
        parts = {
            part: widgets.VBox([*filter(None, [form.groups.get(part)]), *extras.get(part, [])])
            for part in STEP_OF
        }
        self.folds = {part: widgets.Accordion([parts[part]], titles=[title]) for part, title in FOLDS.items()}
        self.tabs = widgets.Tab(
            [parts[name] for name in IDENTITY], titles=list(map(str.capitalize, IDENTITY))
        )
        shown = parts | self.folds | dict.fromkeys(IDENTITY, self.tabs)
        children = []
        for step, heading in STEPS.items():
            children += [widgets.HTML(notices.tagged("h4", heading))]
            children += [*dict.fromkeys(shown[part] for part in PARTS[step])]
            children += [self.problems[step], self.notes[step]]
        self.widget = widgets.VBox(children).add_class("gpkit-desk")

    def count(self, is_comparing: bool) -> None:
        """A closed fold must not hide that something in it acts on the result."""
        filled = [self.form.group_of[key] for key in self.form.boxes()] + ["questions"] * is_comparing
        for part, fold in self.folds.items():
            fold.titles = [FOLDS[part] + f" ({filled.count(part)} set)" * (part in filled)]

    def complain(self, step: str, message: str, asked: list[str]) -> None:
        """Beside the boxes that the message asks for, if it names any."""
        self.form.point_at(asked)
        for part in reversed([self.form.group_of[key] for key in asked if key in self.form.group_of]):
            step = STEP_OF[part]
            if part in self.folds:
                self.folds[part].selected_index = 0
            if part in IDENTITY:
                self.tabs.selected_index = IDENTITY.index(part)
        self.problems[step].value = notices.problem(message)

    def clear(self) -> None:
        self.form.point_at([])
        for problem in self.problems.values():
            problem.value = ""

"""Write a calibration from each regime of `fit`, with its answers: python make_samples.py FOLDER

All data are simulated. Run this once for each released format, with that release. Never run it again on a
released folder: the samples stand for the files that users hold.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

import gpkit
from gpkit.report.apply import apply

TYPE_B = [
    {"name": "Bath", "half_width": 0.02, "axis": "x"},
    {"name": "Meter", "expanded": 0.1, "percent": True, "dof": 12},
]


def cases():
    """By regime: the inputs, the readings and the report's options."""
    rng = np.random.default_rng(0)

    def series(n, truth=lambda x: 1.02 * x + np.sin(x / 2), sd=0.05):
        x = np.linspace(1, 10, n).round(3)
        return x, truth(x) + sd * rng.standard_normal(n)

    def surface(n):
        x = rng.uniform(0, 10, (n, 2)).round(1)
        return x, 2 * x[:, 0] + np.sin(x[:, 1] / 2) + 0.1 * rng.standard_normal(n)

    def dwell(levels, repeats):
        x = np.repeat(np.linspace(1, 10, levels), repeats)
        shared = np.repeat(rng.normal(0, 0.2, levels), repeats)
        return x, 1.02 * x + shared + 0.03 * rng.standard_normal(len(x))

    def drifting(n, correlation):
        x, y = series(n, sd=0)
        return x, y + lfilter([0.03], [1, -correlation], rng.standard_normal(n))

    x, y = series(12)
    yield "small", x, y, {"reference_u": 0.01, "resolution": 0.001, "type_b": TYPE_B, "tolerance": 1.5}
    yield "least-squares", *series(9, lambda x: x + 0.02 * x**2), {"model": "quadratic", "reference_u": 0.02}
    yield "least-squares-long", *series(420, lambda x: 1.02 * x), {"model": "line"}
    yield "known-noise", *series(14), {"noise_sd": 0.05, "reference_percent": 0.2}
    x, y = series(20, lambda x: 1.5 * np.log(x))
    yield "transformed", x, np.exp(y), {"transform": {"y": "box-cox", "Input": "log"}, "type_b": TYPE_B}
    yield "steps", *series(40, lambda x: x + 2 * (x > 5.5)), {"resolution": 0.001}
    x, y = series(30, lambda x: 10 * x / (0.2 + x - 1), 0.05)
    y[[7, 20]] = np.nan, y[20] + 3
    yield "saturation-with-faults", x, y, {}
    x, y = series(60, sd=0)
    yield "uneven-noise", x, y + 0.003 * x**2 * rng.standard_normal(60), {}
    yield "shared-at-set-points", *dwell(10, 5), {"reference_u": 0.01, "type_b": TYPE_B}
    yield "shared-between-rows", *drifting(150, 0.7), {}
    yield "bins", *series(420), {}
    yield "batch-means", *dwell(6, 70), {"reference_u": 0.01}
    yield "thinned", *drifting(1000, 0.93), {}
    yield "pieces", *series(620, lambda x: 30 * x + 0.3 * np.sin(60 * x), 0.01), {}
    yield "several-inputs", *surface(30), {"type_b": TYPE_B}
    yield "subset", *surface(1010), {}
    yield "inducing-points", *surface(3010), {}


def write_csv(path, columns):
    rows = np.column_stack(list(columns.values()))
    lines = [",".join("" if np.isnan(value) else f"{value:.10g}" for value in row) for row in rows]
    path.write_text("\n".join([",".join(columns), *lines]) + "\n")
    return path


def answers(path, folder):
    """Each answer as (lower, upper), at points that depend only on the calibration's data."""
    model = gpkit.load(path)
    low, high = model.x_range
    x = low + (high - low) * np.array([0.013, 0.11, 0.27, 0.41, 0.5, 0.63, 0.79, 0.97])[:, None]
    readings = np.nanquantile(model.y, [0.1, 0.2, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9])
    found = {"curve": model.curve(x).interval(), "reading": model.reading(x).interval()}
    if len(low) == 1:
        found["invert"] = model.invert(readings).interval()
    others = {"Ambient": x[:, 1]} if len(low) > 1 else {}
    for given, column in (("x", {"Input": x[:, 0]}), ("y", {"Output": readings})):
        file = write_csv(folder / "readings.csv", column | others)
        figures = apply(path, file, column=1, given=given).figures
        found[f"apply to {given}"] = figures["lower"], figures["upper"]
    return {name: np.array(interval) for name, interval in found.items()}


def main(folder):
    recorded = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, x, y, options in cases():
            inputs = dict(zip(["Input", "Ambient"], x.reshape(len(y), -1).T, strict=False))
            file = write_csv(Path(scratch) / "simulated.csv", inputs | {"Output": y.round(3)})
            path = folder / f"{name}.json"
            gpkit.make_report(file, path, x=list(inputs), y="Output", **options)
            recorded[name] = {
                question: np.where(np.isnan(interval), None, interval).tolist()
                for question, interval in answers(path, Path(scratch)).items()
            }
    lines = [f"{json.dumps(name)}: {json.dumps(each)}" for name, each in recorded.items()]
    folder.with_name(f"{folder.name}-answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

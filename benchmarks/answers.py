"""How often the answers of docs/equations.md are right, on simulated instruments.

python -m benchmarks.answers [TRIALS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from gpkit import fit, make_report
from gpkit.calibration.curve import NOT_DETECTED, OK
from gpkit.calibration.readings import convert_table
from gpkit.derived import is_settled
from gpkit.tables import read_table


def as_file(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]).encode()


def report(header, *columns, **options):
    return make_report(as_file(header, *columns), name="trial.csv", **options)


def equations(rng):
    x = np.linspace(0, 1, rng.choice([12, 25, 60]))
    cubic = np.polyval(rng.normal(0, 1, 4), x) + 5 * x
    bump = 0.01 * rng.uniform(5, 50) * np.exp(-(((x - rng.uniform(0.2, 0.8)) / 0.12) ** 2))
    for name, truth in (("a right equation", cubic), ("a wrong equation", cubic + bump)):
        y = truth + rng.normal(0, 0.01, len(x))
        result = report("x,y", x, y, model="poly3", at=x.tolist()).result
        points = result.last.stated.points
        yield f"{name}: said not to fit", not result.equation.is_enough
        yield f"{name}: U holds the truth", np.mean(np.abs(points.value - truth) <= points.budget.expanded)


def assays(rng):
    bend, growth = rng.uniform(0, 0.03), rng.choice([0, 0.01])

    def measure(amounts):
        signal = 0.05 * amounts / (1 + bend * amounts)
        return 0.01 + signal + rng.normal(0, np.hypot(0.002, growth * signal))

    standards = np.repeat([0, 0.5, 1, 2, 5, 10, 20], 3)
    result = report("Concentration (mg/L),Absorbance", standards, measure(standards), limits=0.01).result
    truth = np.concatenate([rng.uniform(1, 19, 50), np.zeros(50)])
    table = read_table(
        as_file("Sample,Absorbance", np.repeat(range(100), 3), measure(truth.repeat(3))), "s.csv"
    )
    found = convert_table(result.last.calibration, table, "Absorbance", by="Sample")
    is_inside, status = np.abs(found.figures["value"] - truth) <= found.figures["U"], found.conversion.status
    yield "a mean of three: U holds the truth", np.mean(is_inside[:50] & (status[:50] == OK))
    yield "a blank: below the detection limit", np.mean(status[50:] == NOT_DETECTED)


def changes(rng):
    x = np.repeat([0.0, 25, 50, 75, 100], rng.choice([2, 3, 5]))
    header, drift = "Reference (°C),Reading (°C)", rng.normal(0, 0.05)
    with tempfile.TemporaryDirectory() as folder:
        old = Path(folder, "old.json")
        report(header, x, x + rng.normal(0, 0.01, len(x))).save(old)
        change = report(header, x, x + drift + rng.normal(0, 0.01, len(x)), previous=old).result.change
    yield "a change: U holds the truth", np.mean(np.abs(change.change - drift) <= change.expanded)


def settling(rng):
    t, within = np.linspace(0, 1, rng.choice([30, 60, 120])), rng.choice([0.02, 0.05, 0.1])
    for name, lengths in (("long", (2, 5)), ("short", (0.3, 1))):  # of the log, in settling times
        rate = rng.uniform(*lengths) * np.log(1 / within)
        found = fit(t, 1 - np.exp(-rate * t) + rng.normal(0, within / 8, len(t))).settling(within)
        yield f"a {name} log: given a time", is_settled(found)
        if name == "long" and is_settled(found):
            (lower,), (upper,) = found.interval()
            yield "its interval holds the truth", lower <= -np.log(within + np.exp(-rate)) / rate <= upper


if __name__ == "__main__":
    shares = {}
    for trial in (equations, assays, changes, settling):
        for seed in range(int(sys.argv[1]) if sys.argv[1:] else 200):
            for name, share in trial(np.random.default_rng(seed)):
                shares.setdefault(name, []).append(share)
    print("| case | share | trials |\n|---|---|---|")
    for name, each in shares.items():
        print(f"| {name} | {np.mean(each):.1%} | {len(each)} |")

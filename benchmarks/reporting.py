"""The time that reports take, as whole processes, on simulated data.

python -m benchmarks.reporting [formats] [apply] [table] [long] [fleet]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

YARDSTICK = ("-c", "import sklearn.gaussian_process, matplotlib.pyplot")
REPEATS = 5
HEADER = "Reference [°C],Reading [°C]"


def run(folder, *arguments):
    """(wall, CPU) seconds. Bytecode is cached, as after any first run."""
    settings = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | settings, check=True, capture_output=True
    )
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def gpkit(command):
    return ("-m", "gpkit", *command.split())


def thermometer(n, seed=0):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(-20, 120, n))
    return np.column_stack([x, x + 0.002 * x + 0.05 * np.sin(x / 25 + seed) + rng.normal(0, 0.02, n)])


def save(path, header, rows, fmt="%.4f"):
    np.savetxt(path, rows, fmt, ",", header=header, comments="", encoding="utf-8")


def show(name, wall, cpu, more=""):
    print(f"{name:<44} {wall:6.2f} s wall {cpu:6.2f} s CPU  {more}", flush=True)


def formats(folder):
    commands = {"import scikit-learn's GP and pyplot": YARDSTICK} | {
        f"60 points to {kind.upper()}": gpkit(f"report bath.csv -o out.{kind}")
        for kind in ("pdf", "html", "xlsx", "json")
    }
    commands["60 points to PDF, Chinese"] = gpkit("report bath.csv --lang zh -o out.pdf")
    rounds = [[run(folder, *command) for command in commands.values()] for _ in range(REPEATS + 1)]
    medians = np.median(rounds[1:], axis=0)  # the first round fills the caches
    for name, times in zip(commands, medians, strict=True):
        show(
            name,
            *times,
            "{:.2f} and {:.2f} times the import (target for PDF: 1.5)".format(*times / medians[0]),
        )


def apply(folder):
    save(folder / "readings.csv", "Reading [°C]", np.random.default_rng(1).uniform(-15, 115, 10**6))
    show("apply, a million readings to CSV", *run(folder, *gpkit("apply bath.json readings.csv -o out.csv")))
    samples = np.column_stack([np.arange(10**6) // 4, np.random.default_rng(1).normal(50, 0.02, 10**6)])
    save(folder / "samples.csv", "Sample,Reading [°C]", samples, ("%d", "%.4f"))
    show(
        "the same, as means of four",
        *run(folder, *gpkit("apply bath.json samples.csv --by Sample -o out.csv")),
    )


def table(folder):
    for error in ("1e-3", "1e-8"):
        show(
            f"a C header to within {error}",
            *run(folder, *gpkit(f"table bath.json --max-error {error} -o t.h")),
        )


def long(folder):
    save(folder / "log.csv", HEADER, thermometer(10**6))
    show("a million points to PDF", *run(folder, *gpkit("report log.csv -o out.pdf")))


def fleet(folder):
    rows = np.vstack([np.column_stack([np.full(60, seed), thermometer(60, seed)]) for seed in range(200)])
    save(folder / "fleet.csv", f"Sensor,{HEADER}", rows, ("%d", "%.4f", "%.4f"))
    show(
        "200 sensors of 60 points to PDF",
        *run(folder, *gpkit("report fleet.csv --by Sensor -o fleet/all.pdf")),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (formats, apply, table, long, fleet)}
    with tempfile.TemporaryDirectory() as name:
        save(Path(name, "bath.csv"), HEADER, thermometer(60))
        run(Path(name), *gpkit("report bath.csv -o bath.json -o bath.pdf"))
        for part in sys.argv[1:] or parts:
            parts[part](Path(name))

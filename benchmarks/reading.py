"""Time gpkit.read_table beside pandas on simulated files, and check that it grows linearly.

pandas is told each file's separator, decimal mark and date format; gpkit is told nothing.
Run: python -m benchmarks.reading [--rows 1000000] [--sheet-rows 50000]
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import gpkit

DATE = "%d.%m.%Y %H:%M:%S"
# Name -> the columns written, how pandas writes them and how it reads them back.
FORMS: dict[str, tuple[list[str], dict[str, Any], dict[str, Any]]] = {
    "plain CSV": (["x", "y"], {"float_format": "%.4f"}, {}),
    "17 digits": (["x", "y"], {}, {}),
    "2 of 12 columns": (["x", "y", *"abcdefghij"], {"float_format": "%.4f"}, {"usecols": ["x", "y"]}),
    "sensor names": (["sensor", "x", "y"], {"float_format": "%.4f"}, {}),
    "quoted names": (["sensor", "x", "y"], {"quoting": 2}, {}),
    "dates, decimal commas": (
        ["time", "y"],
        {"sep": ";", "decimal": ",", "float_format": "%.4f", "date_format": DATE},
        {"sep": ";", "decimal": ",", "parse_dates": ["time"], "date_format": DATE},
    ),
    "XLSX": (["x", "y"], {"engine": "openpyxl"}, {"engine": "openpyxl"}),
}


def simulate(rows: int, form: str) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.normal(20, 30, rows) for name in FORMS[form][0]})
    if "sensor" in frame:
        frame["sensor"] = rng.choice([f"S{n}" for n in range(200)], rows)
    if "time" in frame:
        frame["time"] = pd.date_range("2024-01-01", periods=rows, freq="7s")
    return frame if form == "17 digits" else frame.round(dict.fromkeys("xy", 4))


def seconds(read: Callable[[], object]) -> float:
    start = time.process_time()
    read()
    return time.process_time() - start


def peak_megabytes(read: Callable[[], object]) -> float:
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(folder: Path, form: str, rows: int) -> None:
    names, writing, reading = FORMS[form]
    used, sheet = [name for name in names if name in ("time", "x", "y")], form == "XLSX"
    path, frame = folder / ("data.xlsx" if sheet else "data.csv"), simulate(rows, form)
    (frame.to_excel if sheet else frame.to_csv)(path, index=False, **writing)

    def ours() -> list[np.ndarray]:
        table = gpkit.read_table(path)
        return [table[name] for name in used]

    def theirs() -> pd.DataFrame:
        return (pd.read_excel if sheet else pd.read_csv)(path, **reading)

    np.testing.assert_allclose(ours()[-1], theirs()["y"], rtol=1e-15)
    own, peer = np.min([(seconds(ours), seconds(theirs)) for _ in range(3)], axis=0)
    print(
        f"{form:22} {rows:9,} {own:9.4f} {peer:9.4f} {peer / own:9.2f} {peak_megabytes(ours):9.1f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--sheet-rows", type=int, default=50_000)
    arguments = parser.parse_args()
    print(f"{'file':22} {'rows':>9} {'gpkit s':>9} {'pandas s':>9} {'speed-up':>9} {'gpkit MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for form in FORMS:
            most = arguments.sheet_rows if form == "XLSX" else arguments.rows
            for rows in (60, most // 10, most):
                compare(Path(folder), form, rows)


if __name__ == "__main__":
    main()

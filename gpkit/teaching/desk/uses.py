"""What the desk does with saved calibrations. The commands take files, so they get a folder of their own."""

from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from gpkit.errors import InputError
from gpkit.report import Report
from gpkit.report.apply import apply
from gpkit.report.table import make_table


class Uses:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)

    def keep(self, name: str, data: bytes) -> Path:
        path = Path(self._folder.name, PureWindowsPath(name).name)  # which drops folders of either style
        path.write_bytes(data)
        return path

    def table(self, report: Report, stem: str, suffix: str, sizes: dict[str, Any]) -> Path:
        output = Path(self._folder.name, f"{stem}-table.{suffix}")
        make_table(self._saved(report, stem), output, **sizes)
        return output

    def values(self, report: Report, stem: str, readings: Path, choices: dict[str, Any]) -> Path:
        output = readings.with_name(f"{readings.stem}-values.csv")
        apply(self._saved(report, stem), readings, output, **choices)
        return output

    def without_folder(self, error: InputError | OSError | MemoryError) -> str:
        return str(error).replace(str(Path(self._folder.name, "_"))[:-1], "")

    def _saved(self, report: Report, stem: str) -> Path:
        return self.keep(f"{stem}-report.json", report.render("json"))

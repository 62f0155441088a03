"""What the desk does with saved calibrations. The commands take files, so they get a folder of their own."""

from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from gpkit.errors import InputError
from gpkit.report import Report
from gpkit.report.apply import apply, in_brief
from gpkit.report.command import SAVED_JOB, quoted
from gpkit.report.document import Document, Paragraph
from gpkit.report.table import make_table


class Download(Report):
    """A report whose printed commands name the calibration as the form sends it."""

    @classmethod
    def of(cls, report: Report) -> "Download":
        saved = quoted(cls(report.result, "", ()).file_name("json"))
        return cls(
            report.result, report.command.replace(f"--job {SAVED_JOB}", f"--job {saved}"), report.inputs
        )

    def file_name(self, suffix: str, kind: str = "report") -> str:
        return f"{PureWindowsPath(self.result.data.origin.file_name).stem}-{kind}.{suffix}"

    def document(self, kind: str = "pdf") -> Document:
        document = super().document(kind)
        usual, ours = (f"gpkit apply {quoted(name)} " for name in (SAVED_JOB, self.file_name("json")))
        blocks = [
            msgspec.structs.replace(block, text=block.text.replace(usual, ours))
            if isinstance(block, Paragraph) and block.text.startswith(usual)
            else block
            for block in document.blocks
        ]
        return msgspec.structs.replace(document, blocks=blocks)


class Uses:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)

    def keep(self, name: str, data: bytes) -> Path:
        path = Path(self._folder.name, PureWindowsPath(name).name)  # which drops folders of either style
        path.write_bytes(data)
        return path

    def table(self, report: Download, suffix: str, sizes: dict[str, Any]) -> Path:
        output = Path(self._folder.name, report.file_name(suffix, "table"))
        make_table(self._saved(report), output, **sizes)
        return output

    def values(self, report: Download, readings: Path, choices: dict[str, Any]) -> tuple[Path, str]:
        output = readings.with_name(f"{readings.stem}-values.csv")
        return output, in_brief(apply(self._saved(report), readings, output, **choices))

    def without_folder(self, error: InputError | OSError | MemoryError) -> str:
        return str(error).replace(str(Path(self._folder.name, "_"))[:-1], "")

    def _saved(self, report: Download) -> Path:
        return self.keep(report.file_name("json"), report.render("json"))

"""The command line that makes a report again."""

import re
import shlex
from pathlib import Path

from gpkit.calibration.job import Job
from gpkit.calibration.option import flag, one, options_of, pair
from gpkit.tables.options import OPTIONS

SAVED_JOB = "calibration.json"


def command_for(file_name: str, job: Job, job_file: Path | None, from_file: Job) -> str:
    """`from_file` is what `job_file` holds, or an empty Job. Files are named without their folders."""
    words = ["--job", job_file.name] if job_file else []
    for key, _, option in options_of(Job):
        value = getattr(job, key)
        if value == getattr(from_file, key):
            continue
        if not (option.metavar or key in OPTIONS) or value is False or value in (None, (), {}):
            words = ["--job", SAVED_JOB]  # no option can say this
            break
        value = Path(value).name if key == "previous" else value
        texts = _texts(value, "=" if key == "nominal" else ";")
        is_each = option.parse in (one, pair) or "action" in OPTIONS.get(key, {})
        for text in texts if is_each else [",".join(texts)]:
            is_joined = text.startswith("-")
            words += (
                [flag(key)] if value is True else [f"{flag(key)}={text}"] if is_joined else [flag(key), text]
            )
    return " ".join(map(quoted, ["gpkit", "report", file_name, *words, "-o", "report.pdf"]))


def quoted(word: str) -> str:
    """In double quotes, which cmd.exe knows too, unless a shell would still act on something in them."""
    if re.fullmatch(r"[\w%+=:,./-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'


def _texts(value: object, within_item: str) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}={how}" for key, how in value.items()]
    if isinstance(value, tuple):
        return [within_item.join(_texts(part, within_item)) for part in value]
    return [repr(value).removesuffix(".0") if isinstance(value, float) else str(value)]

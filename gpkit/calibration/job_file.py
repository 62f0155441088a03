"""A Job from a TOML file, a saved calibration or keywords, and the template of a job file."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

import msgspec

from gpkit.calibration.job import Job, Section, Tolerance, parse_nominal
from gpkit.calibration.option import options_of
from gpkit.errors import InputError
from gpkit.saved.migration import job_of
from gpkit.tables.options import OPTIONS

PLAIN_WORDS = {
    " | null": "",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text in quotes",
    " >= ": " of at least ",
    " <= ": " of at most ",
    " > ": " above ",
    "Invalid enum value": "There is no choice",
}
INTRODUCTION = """\
## A gpkit job file: gpkit report DATA.csv --job THIS_FILE -o report.pdf
## Every key is optional. Remove the "# " before those that you need, and before their [section].
## Options on the command line override this file."""


def make_job(job: Job | str | Path | None = None, **options: Any) -> Job:
    """`job` is a TOML job file or a saved calibration. `options` are job keys, and override it."""
    if isinstance(job, str | Path):
        job = _read(Path(job))
    job = job or Job()
    keys = msgspec.to_builtins(job)
    for key, value in options.items():
        if isinstance(value, dict) and key != "tolerance" and isinstance(getattr(job, key, None), Section):
            value = keys.get(key, {}) | value
        keys[key] = value
    return _check({key: value for key, value in keys.items() if value is not None}, "The options")


def template() -> str:
    return "\n".join([INTRODUCTION, *_template_lines(Job), ""])


def _template_lines(section: type) -> Iterator[str]:
    for key, kind, option in options_of(section):
        is_list = get_origin(kind) is tuple
        inner = get_args(kind)[0] if is_list else kind
        if isinstance(inner, type) and issubclass(inner, Section):
            yield f"\n## {option.help}." if option.help else ""
            yield f"# [[{key}]]" if is_list else f"# [{key}]"
            yield from _template_lines(inner)
            continue
        if option.heading:
            yield f"\n## {option.heading}."
        meaning = OPTIONS[key]["help"] if section is Job and key in OPTIONS else option.help
        setting = f"# {key} = {option.example}" if option.example else f"## {key}"
        yield f"{setting:<34}# {meaning}" if meaning else setting


def _read(path: Path) -> Job:
    is_saved = path.suffix.lower() == ".json"
    try:
        text = path.read_text(encoding="utf-8-sig")
        keys = job_of(json.loads(text)) if is_saved else tomllib.loads(text)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        is_path = isinstance(error, tomllib.TOMLDecodeError) and re.search(r'= *"[^"\n]*\\', text)
        hint = r" Put a Windows path in single quotes, as in logo = 'C:\lab\logo.png'." if is_path else ""
        raise InputError(
            f"{path} is not a job file (TOML in UTF-8) or a calibration: {error}.{hint}"
        ) from None
    job = _check(keys, str(path))
    if is_saved:  # what it was compared with is no longer the previous calibration
        return msgspec.structs.replace(job, previous=None)
    lab = msgspec.structs.replace(job.lab, logo=job.lab.logo and str(path.parent / job.lab.logo))
    return msgspec.structs.replace(job, lab=lab, previous=job.previous and str(path.parent / job.previous))


def _check(keys: dict[str, Any], source: str) -> Job:
    keys = json.loads(json.dumps(keys, default=_plain))
    for key, kind, _ in options_of(Job):
        if get_origin(kind) is tuple and not isinstance(keys.get(key, []), list):
            keys[key] = [keys[key]]
    if isinstance(keys.get("tolerance"), str | int | float):
        keys["tolerance"] = Tolerance.parse(str(keys["tolerance"]))
    if isinstance(keys.get("nominal"), dict):
        keys["nominal"] = ",".join(f"{x}={y}" for x, y in keys["nominal"].items())
    if isinstance(keys.get("nominal"), str):
        keys["nominal"] = parse_nominal(keys["nominal"])
    try:
        return msgspec.convert(keys, Job)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {_explain(str(error))}") from None


def _plain(value: Any) -> Any:
    """NumPy's numbers, ranges and sections as JSON data. Dates and paths become their text."""
    if isinstance(value, Section):
        return msgspec.to_builtins(value)
    if isinstance(value, range | set | frozenset):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _explain(message: str) -> str:
    message = message.replace("`$.", "`").replace(" - at ", ", at ")
    unknown = re.match(r"Object contains unknown field `(.*?)`(.*)", message)
    if not unknown:
        for jargon, words in PLAIN_WORDS.items():
            message = message.replace(jargon, words)
        return f"{message}. `gpkit template` writes a job file that explains every key."
    key, place = unknown.groups()
    problem = f'unknown key "{key}"{place}.'
    if key in Job.__struct_fields__:
        return f"{problem} Move it above the first [section]."
    known = {*re.findall(r"(?m)^##? (\w+) +[=#]", template()), *Tolerance.__struct_fields__} - {key}
    close = difflib.get_close_matches(key, known, n=1)
    return f'{problem} Did you mean "{close[0]}"?' if close else f"{problem} `gpkit template` lists the keys."

"""Typed text as values. Text that could mean two things gets a question, never a guess."""

import re

from gpkit.calibration.job import Tolerance
from gpkit.errors import InputError

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
DECIMAL_COMMA = re.compile(r"(?<![\d.:/])(?<!\d-)\d+,\d+(?![\d.:/-])")  # not in 0.5,1 or between dates


def number(text: str) -> float:
    return float(_with_point(text))


def whole(text: str) -> int:
    if not text.isdecimal():
        raise InputError(f'"{text}" is not a whole number.')
    return int(text)


def values(text: str) -> list[str]:
    """Numbers, dates or codes. An & joins the inputs of one point."""
    return [
        ";".join(_with_point(part) if NUMBER.fullmatch(part) else part for part in re.split(r"\s*&\s*", item))
        for item in _items(text)
    ]


def tolerance(text: str) -> Tolerance:
    if limits := re.fullmatch(r"(-[\d.,]+)[\s/]*\+([\d.,]+)", text):
        raise InputError(f'Does "{text}" mean two limits? Then write {limits[1]}:{limits[2]}.')
    return Tolerance.parse(re.sub(r"[\d.]*,[\d.,]*", lambda found: _with_point(found[0]), text))


def nominal(text: str) -> float | list[list[float]]:
    if "=" not in text:
        return number(text)
    pairs = [item.split("=") for item in text.split(";" if ";" in text else ",") if item.strip()]
    if len(pairs) < 2 or any(len(pair) != 2 for pair in pairs):
        raise InputError(f'"{text}" is not two or more pairs. Write them like 0=4; 10=20.')
    return [list(map(number, pair)) for pair in pairs]


def transforms(text: str) -> dict[str, str]:
    pairs = [item.rpartition("=") for item in text.split(";") if item.strip()]
    if not all(column.strip() and how.strip() in ("log", "box-cox") for column, _, how in pairs):
        raise InputError(f'"{text}" is not like y=log, or x=log; y=box-cox.')
    return {column.strip(): how.strip() for column, _, how in pairs}


def _with_point(text: str) -> str:
    text = text.strip()
    if not NUMBER.fullmatch(text):
        raise InputError(f'"{text}" is not a number like 0.005. Leave out any unit.')
    pointed = text.replace(",", ".")
    if THOUSANDS.fullmatch(text):
        raise InputError(f'Is "{text}" {pointed} or {text.replace(",", "")}? Write the one that you mean.')
    return pointed


def _items(text: str) -> list[str]:
    """Between semicolons a comma is a decimal mark. Elsewhere it parts items, if it can be nothing else."""
    items = [item.strip() for item in text.split(";" if ";" in text else ",") if item.strip()]
    if ";" not in text and DECIMAL_COMMA.search(text) and (", " in text or not _rise(items)):
        raise InputError(
            f'Is a comma in "{text}" a decimal mark? Write decimals with a point, and put a semicolon '
            "between values: 20.5; 30."
        )
    return items


def _rise(items: list[str]) -> bool:
    """As 20,25,30 do, and 20,5,30,5 and 1,000,2,000 do not."""
    numbers = [float(item) for item in items if NUMBER.fullmatch(item)]
    return len(numbers) == len(items) > 2 and numbers == sorted(set(numbers))

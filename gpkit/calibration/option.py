"""How a key of the job is spelt. The command line, its help and the job template are all made from this."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, get_type_hints

from gpkit.errors import InputError


@dataclass(frozen=True, eq=False)
class Option:
    help: str
    example: str = ""  # as TOML; without one the template only mentions the key
    metavar: str = ""  # a key has a command-line option if it has this
    parse: Callable[[str], Any] = str  # from the command line's text
    repeats: bool = False  # then `parse` gives a list, and the lists are joined
    heading: str = ""  # starts a group of keys


def options_of(section: type) -> Iterator[tuple[str, Any, Option]]:
    """(key, type, option) for each key of a section of the job."""
    for key, hint in get_type_hints(section, include_extras=True).items():
        if not key.startswith("_"):
            option = getattr(hint, "__metadata__", [None])[-1]
            is_declared = isinstance(option, Option)
            yield key, hint.__origin__ if is_declared else hint, option if is_declared else Option("", '""')


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def one(text: str) -> list[str]:
    return [text]


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def lines(text: str) -> list[int]:
    spans = [re.fullmatch(r"(\d{1,7})(?:-(\d{1,7}))?", item) for item in items(text)]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(ranges):
        raise InputError(f'"{text}" is not a list of lines, such as 14,20-22')
    return [line for each in ranges for line in each]


def pair(text: str) -> list[tuple[str, str]]:
    column, _, how = text.rpartition("=")
    if not column:
        raise InputError(f'"{text}" is not like y=log, x=log or Pressure=box-cox')
    return [(column, how)]

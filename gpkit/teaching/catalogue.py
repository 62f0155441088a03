"""Finds every explorer and every exercise, so that tests and benchmarks need no list of them."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType

from gpkit.teaching import exercises, explorers
from gpkit.teaching.exercises.checker import Exercise
from gpkit.teaching.widgets.explorer import Explorer


def all_explorers() -> list[type[Explorer]]:
    return [
        member
        for module in _modules(explorers)
        for _, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, Explorer)
        and member.__module__ == module.__name__
        and not inspect.isabstract(member)
    ]


def all_exercises() -> dict[str, Exercise]:
    return {
        f"{module.__name__.rpartition('.')[2]}.{name}": member
        for module in _modules(exercises)
        for name, member in vars(module).items()
        if isinstance(member, Exercise)
    }


def _modules(package: ModuleType) -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        yield importlib.import_module(found.name)

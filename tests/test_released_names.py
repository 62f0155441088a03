"""Every name that a release's user docs showed or its notebooks used. Learners hold edited copies of those.

Add to released_names.txt at each release, and never take from it.
"""

from pathlib import Path
from pkgutil import resolve_name

NAMES = (Path(__file__).parent / "released_names.txt").read_text().split()


def exists(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        owner, _, field = name.rpartition(".")
        return exists(owner) and field in getattr(resolve_name(owner), "__dataclass_fields__", ())
    return True


def test_released_names_are_where_they_were():
    assert [name for name in NAMES if not exists(name)] == []


def test_a_missing_name_is_noticed():
    assert not any(map(exists, ["gpkit.nowhere.RBF", "gpkit.kernels.Nothing", "gpkit.Model.nothing"]))

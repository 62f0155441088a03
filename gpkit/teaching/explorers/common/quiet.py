"""For figures that cause a fault on purpose, and show it themselves."""

import warnings
from contextlib import AbstractContextManager

from gpkit.prediction import GPWarning


def quietly() -> AbstractContextManager[None]:
    """Hold back gpkit's warnings, and no others."""
    return warnings.catch_warnings(action="ignore", category=GPWarning)

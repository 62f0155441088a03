"""Dates as people type them in a job file."""

import warnings
from datetime import date, datetime

from dateutil import parser

from gpkit.calibration.job import Details


def calibration_days(details: Details, in_file: str) -> list[date]:
    """The days that the calibration may have been on: as the job or the data say, else its day of issue."""
    days = days_meant(details.calibrated) or days_meant(in_file) or days_meant(details.issued)
    return [day for day in days if day <= date.today()] or days


def days_meant(text: str) -> list[date]:
    """Each day that the text may mean: 03/04/2026 means two, and a bare month ends on its last."""
    digits = text.translate(str.maketrans("年月日", "-- ")).strip(" -")
    is_year_first = digits[:4].isdigit()
    days = []
    for day_first in {not is_year_first, "." in digits and not is_year_first}:
        try:
            with warnings.catch_warnings(action="ignore"):
                day = parser.parse(digits, default=datetime(1, 12, 31), dayfirst=day_first).date()
        except (ValueError, OverflowError):
            continue
        days += [day] * (day.year > 1)
    return sorted(set(days))

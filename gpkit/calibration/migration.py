"""Calibrations of earlier formats, brought up to the current one as plain data."""

import math
from typing import Any

Fields = dict[str, Any]


def migrate_job(fields: Fields) -> Fields:
    """The keys of the job in a saved calibration."""
    job: Fields = fields["job"]
    if fields.get("format_version") != 1:
        return job
    terms = [_meant(term) for term in job.get("type_b", [])]
    return job | {"type_b": terms}


def migrate_uncertainties(fields: Fields) -> Fields:
    """Version 1 kept its type B terms only in the job, and took k from Student's t whatever their shape."""
    job, reference = migrate_job(fields), fields["roles"]["reference"]
    terms: list[Fields] = []
    if "reference_u" in job or "reference_percent" in job:
        sizes = {"size": job.get("reference_u", 0.0), "percent": job.get("reference_percent", 0.0)}
        terms.append({"source": "reference", "axis": "x" if reference == "x" else "y", **sizes})
    if job.get("resolution"):
        size = job["resolution"] / math.sqrt(12)
        terms.append({"source": "resolution", "axis": "x" if reference == "y" else "y", "size": size})
    for term in job["type_b"]:
        shape = {"rectangular": 3, "triangular": 6, "u-shaped": 2}[term.get("distribution", "rectangular")]
        divisors = {"u": 1, "expanded": term.get("k", 2), "half_width": math.sqrt(shape)}
        (size,) = (term[key] / divisor for key, divisor in divisors.items() if key in term)
        kept = {key: term[key] for key in ("name", "sensitivity", "dof") if key in term}
        sizes = {"percent" if term.get("percent") else "size": size}
        terms.append({"source": "other", "axis": term.get("axis", "y"), **sizes, **kept})
    rules = {
        "level": job.get("level", 0.95),
        "k": None,
        "floor": job.get("floor", 0.0),
        "dominant_share": None,
    }
    return {"terms": terms, **rules}


def _meant(term: Fields) -> Fields:
    """Without the keys that version 1 accepted and ignored."""
    ignored = (
        {"k"} if "half_width" in term else {"distribution"} if "expanded" in term else {"k", "distribution"}
    )
    return {key: value for key, value in term.items() if key not in ignored}

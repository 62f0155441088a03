"""Who calibrated what, for whom (ISO/IEC 17025, 7.8). Only what the job gives is shown."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import asdict

from gpkit.calibration.job import Standard
from gpkit.report.context import Context
from gpkit.report.document import Block, Cell, Facts, Listing, Paragraph

AFTER_RESULTS = ("procedure", "conditions", "adjustment", "remarks")  # these may be long


def report_number(c: Context) -> str:
    """Each report of a fleet needs its own."""
    number = c.job.report.number
    return f"{number}-{c.data.sensor}" if number and c.data.sensor else number


def identity(c: Context) -> Iterator[Block]:
    """The lab and the report's number are in the letterhead."""
    job, origin = c.job, c.data.origin
    item, details = asdict(job.item) | {"serial": c.result.serial}, asdict(job.report)
    facts = {
        "client": "\n".join(filter(None, asdict(job.client).values())),
        "item": item.pop("description"),
        "sensor": c.data.sensor * (c.data.sensor != item["serial"]),
        **item,
        "received": details["received"],
        "calibrated": details["calibrated"] or c.result.names[-1].day,
        "issued": details["issued"] or date.today().isoformat(),
        "location": details["location"],
        "file": c.say("identity.sheet", file=origin.file_name, sheet=origin.sheet)
        if origin.sheet
        else origin.file_name,
    }
    yield Facts(_labelled(c, facts), "columns")


def closing(c: Context) -> Iterator[Block]:
    """How it was done, and the statements and signature lines that end the certificate."""
    job, say = c.job, c.say
    if facts := _labelled(c, {key: getattr(job.report, key) for key in AFTER_RESULTS}):
        yield Facts(facts)
    if job.standards:
        keys = [key for key in Standard.__struct_fields__ if any(getattr(s, key) for s in job.standards)]
        rows = [[Cell(getattr(standard, key)) for key in keys] for standard in job.standards]
        header = [say(f"identity.{key}") for key in keys]
        yield Listing(say("identity.standards"), header, rows, tuple(range(len(keys))))
    has_lab = bool(job.lab.name)
    yield Paragraph(say.sentences(say("identity.scope"), say("identity.copying") * has_lab), "note")
    names = asdict(job.signatures)
    if has_lab or any(names.values()):
        roles = [role for role, name in names.items() if name or role != "checked_by"]
        yield Facts([(say(f"identity.{role}"), names[role]) for role in roles], "signatures")


def _labelled(c: Context, texts: dict[str, str]) -> list[tuple[str, str]]:
    return [(c.say(f"identity.{key}"), text) for key, text in texts.items() if text]

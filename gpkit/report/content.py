"""The order of a report's sections, and the numbering of its tables and figures."""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from gpkit.calibration.job import Job
from gpkit.errors import InputError
from gpkit.report.context import Context
from gpkit.report.document import Block, Document, Figure, Heading, Listing, Paragraph
from gpkit.report.figures import Figures
from gpkit.report.sections import annex, assessment, budget, curve, evidence, identity, results, summary, use
from gpkit.report.wording import Wording

LOGO_FORMATS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".svg": "svg+xml"}


def compose(c: Context, command: str, details: bool, for_phones: bool = False) -> Document:
    """The certificate ends with its signatures. The details follow them, for the lab and for an auditor."""
    say, figures = c.say, Figures(c, for_phones)
    blocks = [*identity.identity(c), *summary.summary(c, figures), *results.results(c), *identity.closing(c)]
    if details:
        annexes = [
            *curve.curve(c, figures),
            *use.use(c),
            *budget.budget(c),
            *assessment.conformity(c),
            *assessment.excluded(c),
            *evidence.checks(c, figures),
            *evidence.advice(c),
            *annex.annex(c, command),
        ]
        assert isinstance(annexes[0], Heading)
        blocks += [replace(annexes[0], new_page=True), *annexes[1:]]
    title = c.job.report.title or say("page.title")
    subtitle = say("page.subtitle", y=c.y.name, inputs=say.listed(quantity.name for quantity in c.inputs))
    return frame(c.job, say, title, subtitle, identity.report_number(c), blocks)


def frame(job: Job, say: Wording, title: str, subtitle: str, number: str, blocks: list[Block]) -> Document:
    """Adds the letterhead, numbers for tables and figures, and the end mark."""
    counts: Counter[str] = Counter()
    numbered = []
    for block in blocks:
        if isinstance(block, Listing | Figure):
            kind = "table" if isinstance(block, Listing) else "figure"
            counts[kind] += 1
            block = replace(block, caption=say(f"join.{kind}", n=counts[kind], text=block.caption))
        numbered.append(block)
    return Document(
        job.lang,
        title,
        subtitle,
        say("page.label").split("|"),
        [*numbered, Paragraph(say("page.end"), "end")],
        say("page.number", number=number) if number else "",
        [job.lab.name, *filter(None, [job.lab.address, job.lab.contact])] if job.lab.name else [],
        *_logo(job.lab.logo),
    )


def _logo(name: str) -> tuple[bytes, str]:
    if not name:
        return b"", ""
    path = Path(name)
    if path.suffix.lower() not in LOGO_FORMATS or not path.is_file():
        raise InputError(f"The logo {path} must be a PNG, JPEG or SVG file that exists. Check [lab] logo.")
    return path.read_bytes(), LOGO_FORMATS[path.suffix.lower()]

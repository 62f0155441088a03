"""The gpkit command. Each subcommand imports what it needs when it runs, for a quick start."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpkit.calibration.job import TEMPLATE, Job
from gpkit.tables import add_reading_options, reading_options

if TYPE_CHECKING:
    from gpkit.report import Report

SOME_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
SIGNED_OPTIONS = ("--at", "--tolerance", "--nominal")


def main(argv: Sequence[str] | None = None) -> int:
    words, for_jupyter = _with_signs(sys.argv[1:] if argv is None else argv), list[str]()
    if words[:1] == ["lab"] and not {"-h", "--help"} & set(words):
        # From the first option on, all is JupyterLab's: the 9999 in "--port 9999" is no folder.
        ours = next((at for at, word in enumerate(words) if word.startswith("-")), len(words))
        words, for_jupyter = words[:ours], words[ours:]
    arguments = _parser().parse_args(words)
    arguments.for_jupyter = for_jupyter
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a character must not fail the run
    try:
        return int(arguments.run(arguments) or 0)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except (ValueError, MemoryError) as error:
        problem = str(error) or "There is not enough memory."
    except KeyboardInterrupt:
        return INTERRUPTED
    print(f"gpkit: {problem}", file=sys.stderr)
    return BAD_INPUT


def _report(arguments: Namespace) -> int:
    from gpkit.calibration.job import make_job
    from gpkit.report import make_report

    given = {key: getattr(arguments, key, None) for key in Job.__struct_fields__}
    options: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if arguments.transform:
        options["transform"] = dict(arguments.transform)
    files, job = arguments.files, arguments.job
    if len(files) == 1 and make_job(job, **options).by is None:
        outputs = arguments.output or [Path(f"{files[0].stem}-report.{kind}") for kind in ("html", "json")]
        _tell(make_report(files[0], *outputs, job=job, **options))
        print("Wrote", ", ".join(map(str, outputs)))
        return 0

    from gpkit.report.fleet import make_fleet

    indexes = [
        index
        for output in arguments.output or [Path("reports")]
        for index in ([output] if output.suffix else [output / "index.html", output / "index.json"])
    ]
    entries = make_fleet(files, *indexes, job=job, workers=arguments.workers, **options)
    failed = [entry for entry in entries if entry.error is not None]
    for entry in failed:
        print(f"gpkit: no report for {entry.sensor}: {entry.error}", file=sys.stderr)
    print(
        f"Wrote {len(entries) - len(failed)} of {len(entries)} reports. Index:", ", ".join(map(str, indexes))
    )
    return SOME_FAILED if failed else 0


def _tell(report: "Report") -> None:
    """The result in brief, and how the columns were understood."""
    c = report.context
    roles = {
        "x": c.x.name,
        "y": c.y.name,
        "neither": f"neither column (its uncertainty applies to {c.y.name})",
    }
    print(f"{c.y.label} against {', '.join(quantity.label for quantity in c.inputs)}")
    print(f"  {c.model.used.sum():,} of {len(c.model.y):,} readings used; largest U {c.largest_u}")
    print(
        f"  Reference values: {roles[c.roles.reference]}."
        + " Change with --reference." * (not c.job.reference)
    )
    if over_span := report.result.stated.over_span:
        print(f"  Verdict: {report.result.verdict} (over the whole range: {over_span.verdict})")
    for sentence in (*c.data.notes, *report.findings):
        print(f"  {sentence}")


def _apply(arguments: Namespace) -> None:
    import numpy as np

    from gpkit.calibration.curve import STATUSES
    from gpkit.report.apply import apply

    outputs = arguments.output or [Path(f"{arguments.readings.stem}-values.csv")]
    choices = {"column": arguments.column, "given": arguments.given, **reading_options(arguments)}
    converted = apply(arguments.calibration, arguments.readings, *outputs, **choices)
    counts = zip(np.bincount(converted.conversion.status), STATUSES, strict=False)
    print(f"From {converted.given.label} to {converted.sought.label}:", end=" ")
    print(", ".join(f"{count:,} {status}" for count, status in counts if count))
    for note in converted.table.notes():
        print(f"  {note}")
    print("Wrote", ", ".join(map(str, outputs)))


def _template(arguments: Namespace) -> None:
    from gpkit.report import files

    if arguments.file.exists():
        raise ValueError(f"{arguments.file} exists already. Name another file.")
    files.write(arguments.file, [TEMPLATE.read_bytes()])
    print(f"Wrote {arguments.file}. Fill it in, then add --job {arguments.file} to gpkit report.")


def _lab(arguments: Namespace) -> None:
    from gpkit.teaching.delivery import course

    course.lab(arguments.folder, arguments.for_jupyter)


def _export(arguments: Namespace) -> None:
    from gpkit.teaching.delivery import course

    print("Wrote the lessons. Open", course.export(arguments.folder))


def _parser() -> ArgumentParser:
    parser = ArgumentParser("gpkit", description="Learn Gaussian process regression, and report with it.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, text: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        subparser.set_defaults(run=run)
        return subparser

    lab = command("lab", _lab, "open the lessons in JupyterLab; further options go to JupyterLab")
    lab.add_argument("folder", nargs="?", type=Path, help="where your copy of the lessons is kept")
    export = command("export", _export, "write the lessons as static HTML")
    export.add_argument(
        "folder", nargs="?", type=Path, default=Path("gpkit-course"), help="default: gpkit-course"
    )
    _add_report_options(
        command("report", _report, "write a calibration report from a CSV, text or XLSX file")
    )

    apply = command("apply", _apply, "convert new readings with a saved calibration")
    apply.add_argument("calibration", type=Path, help="the .json that gpkit report wrote")
    apply.add_argument("readings", type=Path, help="a CSV, text or XLSX file")
    apply.add_argument("--column", metavar="COL", help="the readings' column, by name or 1-based number")
    apply.add_argument("--given", choices=("x", "y"), help="which of the calibration's axes the readings are")
    apply.add_argument(
        "-o", "--output", action="append", type=Path, metavar="OUT", help=".csv, .xlsx or .json"
    )
    add_reading_options(apply)

    template = command("template", _template, "write a commented job file to fill in")
    template.add_argument("file", nargs="?", type=Path, default=Path("job.toml"), help="default: job.toml")
    return parser


def _add_report_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="several files give a report each, and an index")
    add(
        "-o",
        "--output",
        action="append",
        type=Path,
        metavar="OUT",
        help=".html, .pdf, .xlsx or .json; repeatable",
    )
    add("--x", action="append", metavar="COL", help="an input, by name or 1-based number; repeatable")
    add("--y", metavar="COL", help="the column to fit")
    add("--at", type=_items, metavar="20,25,30", help="where to state results")
    add("--job", type=Path, metavar="JOB.toml", help="lab, client, type B terms and more: see gpkit template")
    add("--lang", choices=("en", "zh"))
    add("--by", metavar="COL", help="a report for each value in this column, and an index")
    add("--workers", type=int, default=-1, metavar="N", help="processes for a fleet; default: one per core")

    add = parser.add_argument_group("the fit").add_argument
    add("--model", choices=("auto", "gp", "line", "quadratic"))
    add("--noise-sd", type=float, metavar="SD", help="the standard deviation of a reading, if it is known")
    add("--noise-column", metavar="COL", help="a column with each reading's standard deviation")
    add(
        "--transform",
        action="append",
        type=_pair,
        metavar="COL=HOW",
        help="log or box-cox, of x, y or a column",
    )
    add("--outliers", choices=("exclude", "keep"))
    add("--include", action="extend", type=_lines, metavar="LINES", help="lines that must be used: 14,20-22")
    add("--exclude", action="extend", type=_lines, metavar="LINES", help="lines that must not be used")

    add = parser.add_argument_group("uncertainty and conformity").add_argument
    add("--reference", choices=("x", "y", "neither"), help="the column that holds the reference values")
    add("--reference-u", type=float, metavar="U", help="the reference's standard uncertainty, in its unit")
    add("--reference-percent", type=float, metavar="P", help="a further part of it, in %% of its value")
    add("--resolution", type=float, metavar="D", help="the instrument's smallest step")
    add("--floor", type=float, metavar="U", help="the smallest U to state, in the reference's unit")
    add("--level", type=float, metavar="P", help="the coverage probability; default: 0.95")
    add("--tolerance", metavar="T", help="0.5, 1%%, 0.1+1%%, LOWER:UPPER, :UPPER or LOWER:")
    add("--nominal", type=float, metavar="VALUE", help="what y should be, if no column is its reference")
    add("--rule", choices=("guard-band", "simple"), help="the decision rule; default: guard-band")
    add_reading_options(parser)


def _with_signs(words: Sequence[str]) -> list[str]:
    """argparse takes the -20,0,20 in "--at -20,0,20" for an option, unless "=" joins the two."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in SIGNED_OPTIONS and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _pair(text: str) -> tuple[str, str]:
    column, _, how = text.rpartition("=")
    if not column or how not in ("log", "box-cox"):
        raise ArgumentTypeError(f'"{text}" is not like y=log, x=log or Pressure=box-cox')
    return column, how


def _lines(text: str) -> list[int]:
    spans = [re.fullmatch(r"(\d{1,7})(?:-(\d{1,7}))?", item) for item in _items(text)]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(ranges):
        raise ArgumentTypeError(f'"{text}" is not a list of lines, such as 14,20-22')
    return [line for lines in ranges for line in lines]

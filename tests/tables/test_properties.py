"""Seeded properties of the reader: the right values or a TableError, and nothing else."""

import csv
import io
from contextlib import suppress
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from gpkit.tables import TableError, read_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
floats = st.floats(allow_nan=False, allow_infinity=False)


@seeded
@given(st.lists(floats, min_size=1, max_size=30), st.sampled_from(["{!r}", "{:.4f}", "{:.6E}", "{:.12g}"]))
def test_numbers_read_as_python_reads_them(values, style):
    cells = [style.format(value % 1e60 if "f" in style else value / 2) for value in values]
    table = read_table(("x,y\n" + "".join(f"1,{cell}\n" for cell in cells)).encode(), real=cells)
    assert table["y"].tolist() == [float(cell) for cell in cells]


@seeded
@given(
    rows=st.lists(st.tuples(*[st.integers(-(10**9), 10**9)] * 2), min_size=2, max_size=12),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".", ",", ".,", ",.", ", ", ".'"]),
    title=st.sampled_from([[], [["Run 3"]], [["Serial:", "1042"], []], [["# note"]]]),
    head=st.sampled_from([[], [["Load", "Out"]], [["Load", "Out"], ["kN", "mV/V"]]]),
    footer=st.sampled_from([[], [["Total", "1"]], [[], ["End of data"]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_mix_of_styles(rows, separator, marks, title, head, footer, quoting, ending, encoding):
    style = str.maketrans({".": marks[0], ",": marks[1:]})
    cells = [[f"{value / 100:,.2f}".translate(style) for value in row] for row in rows]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows(title + head + cells + footer)
    table = read_table(file.getvalue().encode(encoding), real=[cell for row in cells for cell in row])
    assert [table[j + 1].tolist() for j in (0, 1)] == [[row[j] / 100 for row in rows] for j in (0, 1)]
    assert table.lines.tolist() == [len(title + head) + n + 1 for n in range(len(rows))]
    assert table.names == (head[0] if head else ["Column 1", "Column 2"])


@seeded
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d/%m/%y %H:%M:%S"]),
)
def test_dates_are_right_or_called_ambiguous(moments, style):
    table = read_table(("t,y\n" + "".join(f"{moment:{style}},1\n" for moment in moments)).encode())
    try:
        assert table["t"].tolist() == [
            each.replace(microsecond=0, tzinfo=UTC).timestamp() for each in moments
        ]
    except TableError as error:
        assert "%Y-" not in style and "ambiguous" in str(error)


PIECES = [
    *',,;\t "\n\n\n#-.:e%',
    "1",
    "25",
    "1,250",
    "0.5",
    "x",
    "Mean",
    "NaN",
    "°C",
    "13/01/24",
    "12:30",
    "２",
    "\xa0",
]


@settings(seeded, max_examples=400)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode), st.binary()))
def test_never_a_traceback(data):
    with suppress(TableError):
        table = read_table(data)
        for column in table.columns:
            assert len(column.text) == len(table)
            with suppress(TableError):
                assert len(column.values) == len(table)
        table.notes(*table.choose()[0])

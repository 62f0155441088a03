"""Workbooks as people save them. All data here is made up."""

import io
import zipfile
from datetime import UTC, date, datetime, time

import openpyxl
import pytest

from gpkit.tables import TableError, read_table, workbook

ROWS = [["Temp (°C)", "Reading"], [10, 1.125], [20, 0.1 + 0.2], [30, 1e-9]]


def saved(formats=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_a_table_anywhere_on_the_sheet():
    rows = [
        ["Certificate"],
        [],
        *([None, *row] for row in ROWS),
        [None, "Total", 1.425],
        [None, None, "=1+1"],
    ]
    table = read_table(saved(Data=rows))
    (x,), y = table.choose()
    assert (x.unit, x.values.tolist()) == ("°C", [10, 20, 30])
    assert y.values.tolist() == pytest.approx([1.125, 0.3, 1e-9], rel=1e-15, abs=0)
    assert (table.lines.tolist(), table.skipped) == ([4, 5, 6], {7: "summary"})


def test_sheets():
    data = saved(Cover=[["Serial", 1042]], First=ROWS, Second=[*ROWS, [40, 2]])
    assert read_table(saved(Cover=[["Serial", 1042]], First=ROWS)).sheet == "First"
    column = [row[:1] for row in ROWS]
    assert read_table(saved(List=column, First=ROWS)).sheet == "First"
    for several in (data, saved(First=column, Second=column)):
        with pytest.raises(TableError, match=r'each of "First", "Second". Choose one with --sheet'):
            read_table(several)
    assert [len(read_table(data, sheet=sheet)) for sheet in ("second", 3, "3")] == [4, 4, 4]
    with pytest.raises(TableError, match='"Cover", "First", "Second"'):
        read_table(data, sheet="Third")


def test_dates_times_and_percentages():
    rows = [["Day", "At", "Stamp", "RH"]]
    rows += [[date(2024, 3, 1), time(hour), datetime(2024, 3, 1, hour), 0.455] for hour in (0, 6)]
    table = read_table(saved({"D2": "0%", "D3": "0.0%"}, Log=rows))
    expected = [datetime(2024, 3, 1, hour, tzinfo=UTC).timestamp() for hour in (0, 6)]
    assert table["Day+At"].tolist() == table["Stamp"].tolist() == expected
    assert (table["RH"].tolist(), table.column("RH").unit) == ([45.5, 45.5], "%")


def test_numbers_typed_as_text():
    data = saved(Data=[["a", "b"], [1.125, "1,250"], [2.125, "2,500"]])
    table = read_table(data, decimal=",")
    assert (table["a"].tolist(), table["b"].tolist()) == ([1.125, 2.125], [1.25, 2.5])
    with pytest.raises(TableError, match="--decimal"):
        read_table(data)["b"]
    with pytest.raises(TableError, match="another decimal mark"):
        read_table(saved(Data=[["a"], [1.125], ["2,5"]]))["a"]


def test_error_cells_and_formulas_never_calculated():
    table = read_table(saved(Data=[["a", "b"], [1, "=A2"], ["#DIV/0!", "=A3"], [3, "=A4"]]), "run.xlsx")
    for column, said in [("a", r'run.xlsx, line 3, column "a": "#DIV/0!"'), ("b", "formulas")]:
        with pytest.raises(TableError, match=said):
            table[column]


def test_a_wrong_stated_size_loses_no_rows():
    original, changed = zipfile.ZipFile(io.BytesIO(saved(Data=ROWS))), io.BytesIO()
    assert b'ref="A1:B4"' in original.read("xl/worksheets/sheet1.xml")
    with zipfile.ZipFile(changed, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b'ref="A1:B4"', b'ref="A1:B2"'))
    assert len(read_table(changed.getvalue())) == 3


def test_refusals(monkeypatch):
    data = saved(Data=ROWS)
    for bad in (data[:2000], b"\xd0\xcf\x11\xe0" + bytes(100)):
        with pytest.raises(TableError, match="save it as XLSX or CSV"):
            read_table(bad)
    with pytest.raises(TableError, match="no rows"):
        read_table(saved(Empty=[]))
    with pytest.raises(TableError, match="1,000 columns"):
        read_table(saved(Wide=[range(1001)]))
    monkeypatch.setattr(workbook, "MAX_BYTES", len(data))
    with pytest.raises(TableError, match="once unpacked"):
        read_table(data)

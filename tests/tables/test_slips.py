"""Files in which one odd line or cell would change the result unseen."""

import pytest

from gpkit import read_table
from gpkit.tables import TableError

ROWS = [f"{x},{x + 0.125}" for x in range(0, 80, 10)]


def read(*lines, **options):
    return read_table("\n".join(lines).encode(), **options)


@pytest.mark.parametrize("names", ["Ref (V),DUT (V)", "DUT (mV),Ref (mV)"])
def test_tables_with_other_names_or_units_are_not_joined(names):
    with pytest.raises(TableError, match="names or units differ"):
        read("Ref (mV),DUT (mV)", *ROWS, "", names, *ROWS, table="all")


def test_ranges_under_one_header_are_tables():
    lines = "Ref,DUT", "Range 100 mV", *ROWS, "Range 10 V", *ROWS[:4]
    with pytest.raises(TableError, match="Range 10 V"):
        read(*lines)
    assert [len(read(*lines, table=each)) for each in (1, 2, "all")] == [8, 4, 12]


def test_rows_about_the_columns_are_not_readings():
    labelled = (f"P{at},{row}" for at, row in enumerate(ROWS))
    table = read("Point,Ref,DUT", "Resolution,0.001,0.01", *labelled, "Uncertainty (k=2),0.01,0.02")
    assert list(table.skipped) == [2, 11]


def test_one_decimal_comma_does_not_slip_into_the_notes():
    with pytest.raises(TableError, match='line 5: "30,19" looks like one number'):
        read("Ref,DUT,Note", *ROWS[:3], "30,30,19", *ROWS[4:])


def test_a_campbell_logger_keeps_its_names_and_units():
    top = "TOA5,CR1000,123", "Time,Record,Ref,DUT", "TS,RN,degC,degC", ",,Avg,Smp"
    table = read(*top, *(f"2026-01-01 10:0{at}:00,{at},{row}" for at, row in enumerate(ROWS)))
    assert (table.column(4).name, table.column(4).unit, len(table)) == ("DUT", "degC", 8)

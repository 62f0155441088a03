"""Codes for no reading are never taken for data, and no reading is left out unasked. All data is made up."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gpkit.tables import TableError, read_table

X = np.arange(0.0, 42, 2)
Y = np.round(X + np.random.default_rng(0).normal(0.3, 0.03, len(X)), 2)


def read(*columns, **options):
    lines = [
        "x,y,z"[: 2 * len(columns) - 1],
        *(",".join(map(str, row)) for row in zip(*columns, strict=True)),
    ]
    return read_table("\n".join(lines).encode(), "bath.csv", **options)


def replaced(values, rows, code):
    return [code if row in rows else value for row, value in enumerate(values)]


@pytest.mark.parametrize("code", ["9.9E+37", "-127.00", "-999", "65535", "-200", "850"])
@pytest.mark.parametrize("rows", [[0, 1], [5, 11, 12], [19, 20], range(3, 18)])
def test_a_code_stops_until_the_user_says_what_it_is(code, rows):
    y = replaced(Y, rows, code)
    with pytest.raises(TableError, match=rf'lines {rows[0] + 2}, .*column "y".*--missing.*--real'):
        read(X, y)["y"]
    assert_array_equal(read(X, y)["x"], X)
    for typed in (code, float(code), ["OL", code]):
        assert_array_equal(read(X, y, missing=typed)["y"], replaced(Y, rows, np.nan))
        assert_array_equal(read(X, y, real=typed)["y"], np.array(y, float))
    assert f"holds {code} on lines {rows[0] + 2}, " in read(X, y, missing=code).notes("y")[0]


@pytest.mark.parametrize(
    "columns",
    [
        (X, replaced(Y, [4], -999)),
        (X, replaced(Y, [20], 999.9)),
        (X, replaced(0 * X + 5, [4], 9.9e37)),
        (X, replaced(replaced(Y, [4, 5], 9.9e37), [8, 9], -9.9e37)),
        (X, replaced(replaced(Y, [4, 5], -200), [8, 9], -300)),
        (replaced(X, [4, 9], -200), replaced(Y, [4, 9], -200)),
        (X, replaced(Y + 500, [4, 9], 0)),
        (X, replaced(Y, [4, 9], -200), np.subtract(replaced(Y, [4, 9], -200), X)),
        (X, replaced(Y, [4, 9], -200), replaced(0 * X, [4, 9], 1)),
    ],
    ids=[
        "once",
        "nines",
        "in a steady reading",
        "both ends",
        "two codes",
        "in both columns",
        "dropouts",
        "beside its error",
        "beside a flag",
    ],
)
def test_other_forms_of_code(columns):
    with pytest.raises(TableError, match="--missing"):
        read(*columns)["y"]


DECADES = np.repeat(10.0 ** np.arange(6), 3)
FAR_POINT = np.repeat([-196.0, 0, 20, 40, 60], 3)
BLANK = np.repeat([0.0, 100, 105, 110, 115], 3)


@pytest.mark.parametrize(
    "columns",
    [
        (X, np.minimum(Y, 30)),
        (X, replaced(Y, range(8, 21), Y[8])),
        (X, replaced(Y, [7], 4000)),
        (BLANK, 2 * BLANK),
        (FAR_POINT, FAR_POINT + np.tile([0.1, 0.2, 0.3], 5)),
        (FAR_POINT, FAR_POINT + 0.5, np.tile([21.0, 21.4, 20.8], 5)),
        (DECADES, 38 - 3.3 * np.log10(DECADES)),
        (np.repeat([0, 100], 6), [0, 0.06, 0.12] * 2 + [100.06] * 6),
        ([0, 250, 500, 750, 999], [0, 251, 502, 753, 999]),
        ([1, 10, 100, 1000], [1.0, 10.0, 100.1, 999.9]),
    ],
    ids=[
        "saturated",
        "stuck",
        "typo",
        "blank",
        "far",
        "with ambient",
        "decades",
        "two points",
        "full scale",
        "nines",
    ],
)
def test_readings_that_are_no_codes(columns):
    table = read(*columns)
    for number, values in enumerate(columns, 1):
        assert_array_equal(table[number], values)


def test_a_word_as_a_code():
    table = read(X[:4], ["OVER", "OVER", "OVER", 6.5], missing="OVER")
    assert_array_equal(table.choose()[1].values, [np.nan, np.nan, np.nan, 6.5])
    assert table.column("y").text[0] == "OVER"


def test_a_code_in_other_rows_stops_nothing():
    column = read(X, replaced(Y, [19, 20], -999)).column("y")
    assert_array_equal(column.take(np.arange(10)).values, Y[:10])

import datetime

import pytest

from agent.reading.extract import read_sheets
from agent.tools.sql.tables import table_in
from tests.fakes.packed import excel


def table(text):
    return table_in(read_sheets(text.encode(), "a.csv").sheets[0])


def column(*values, separator="\t"):
    return table("".join(f"Mill{separator}{each}\n" for each in ("x", *values))).columns["x"]


def values(found):
    return {name: each.values for name, each in found.columns.items()}


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (("1,234.5", "−2", "N/A", "1e3", ".5"), [1234.5, -2, None, 1000, 0.5]),
        (("1.234,5", "1.234", "-"), [1234.5, 1234, None]),
        (("1 234,5", "1'000", "4,25"), [1234.5, 1000, 4.25]),
        (("$1,200.00", "($50)", "-$3", "$1,00,000"), [1200, -50, -3, 100_000]),
        (("12 %", "7.5%"), [12, 7.5]),
        (("0.125", "1.250"), [0.125, 1.25]),
        (("13/04/2024", "1/2/24"), ["2024-04-13", "2024-02-01"]),
        (("04/13/2024", "1/2/2024 1:30 PM"), ["2024-04-13", "2024-01-02 13:30:00"]),
        (("1.2.2024", "4 Mar 2024", "March 5th, 2024"), ["2024-02-01", "2024-03-04", "2024-03-05"]),
        (("2024/3/4", "2024-03-04T09:30:00"), ["2024-03-04", "2024-03-04 09:30:00"]),
        (("007", "12"), ["007", "12"]),
        (("None", "mild"), ["None", "mild"]),
    ],
)
def test_numbers_and_dates_are_read_as_people_write_them(written, read):
    assert (column(*written).values, column(*written).doubt) == (read, "")


@pytest.mark.parametrize(
    ("written", "read", "named"),
    [
        (("01/02/2024", "03/04/2024"), ["01/02/2024", "03/04/2024"], "the day or the month"),
        (("1,234", "12"), [1234, 12], "1,234 was read as 1234"),
        (("1,5", "2.5", "1,234"), ["1,5", "2.5", "1,234"], "decimal commas"),
        (("5 kg", "300 g"), ["5 kg", "300 g"], "(g, kg)"),
        (("4", "<0.5", "6"), [4, None, 6], "'<0.5'"),
    ],
)
def test_what_is_in_doubt_is_named(written, read, named):
    assert column(*written).values == read
    assert named in column(*written).doubt


def test_one_column_settles_what_another_leaves_open():
    found = table("a;b;c;d\n1,5;1.200;13/01/2024;01/02/2024")
    assert values(found) == {"a": [1.5], "b": [1200], "c": ["2024-01-13"], "d": ["2024-02-01"]}
    assert "1.200 was read as 1200" in column("1.200", separator=";").doubt


def test_titles_totals_and_notes_are_no_rows():
    found = table(
        "Weirs\nRiver:,Avon\n\nSite,Depth,depth,\nMill,1,2,x\n\nSite,Depth,depth,\nLock,3,?,\nFord\n"
        "Total,4,2,\nSource: the county"
    )
    assert values(found) == {
        "Site": ["Mill", "Lock", "Ford"],
        "Depth": [1, 3, None],
        "depth 2": [2, None, None],
        "column4": ["x", None, None],
    }
    assert found.notes[0] == "This is not among its rows: Total | 4 | 2"


def test_a_header_may_be_absent_or_years_or_two_rows():
    assert values(table("1,2\n3,4")) == {"column1": [1, 3], "column2": [2, 4]}
    assert values(table("2019,2020\n3,4")) == {"2019": [3], "2020": [4]}
    with_units = table("Site,Depth\n,m\nMill,１.５\nLock,2").columns["Depth"]
    assert (with_units.values, with_units.unit) == ([1.5, 2], "m")
    found = table("Site,Before,,After,\n,Mean,SD,Mean,SD\nMill,1,2,3,4")
    assert list(found.columns) == ["Site", "Before Mean", "Before SD", "After Mean", "After SD"]


def test_a_workbooks_values_are_not_rounded_as_their_formats_are():
    def change(sheet):
        sheet["A2"].number_format, sheet["B2"].number_format = "0.0", "0%"

    rows = [
        list("abcd"),
        [1.234, 0.125, datetime.date(2020, 3, 4), 1],
        [" 2.5", None, "5 March 2020", "#DIV/0!"],
    ]
    assert values(table_in(read_sheets(excel(rows, change), "a.xlsx").sheets[0])) == {
        "a": [1.234, 2.5],
        "b": [12.5, None],
        "c": ["2020-03-04", "2020-03-05"],
        "d": [1, None],
    }

import datetime
import io
import zipfile

import pytest

from agent.reading.extract import extract
from agent.reading.formats.excel_values import shown
from tests.fakes.packed import excel, zipped


def test_a_sheet_with_a_title_a_margin_and_empty_rows():
    rows = [
        [None, "Weirs"],
        [],
        [None, "Site", "Depth", "Day"],
        [],
        [None, "Mill", 1.4, datetime.date(2020, 3, 4)],
    ]
    assert extract(excel(rows)).text == (
        "## Sheet\n\nWeirs\n\n| Site | Depth | Day |\n|---|---|---|\n| Mill | 1.4 | 2020-03-04 |"
    )


def test_a_label_merged_down_a_column_is_in_each_row():
    data = excel([["Site", "Depth"], ["Mill", 1], [None, 2]], lambda sheet: sheet.merge_cells("A2:A3"))
    assert extract(data).text.endswith("| Mill | 1 |\n| Mill | 2 |")


@pytest.mark.parametrize(
    ("stored", "expected"), [(b"", "=A2*2 (not calculated)"), (b"0", "=A2*2 (not calculated)"), (b"6", "6")]
)
def test_a_formula_stands_in_for_a_value_that_was_never_calculated(stored, expected):
    with zipfile.ZipFile(io.BytesIO(excel([["a", "b"], [3, "=A2*2"]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].replace(b"<v/>", b"<v></v>").replace(b"<v />", b"<v></v>")
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b"<v></v>", b"<v>%b</v>" % stored)
    assert extract(zipped(parts)).text.endswith(f"| 3 | {expected} |")


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.07, "0.0%", "7%"),
        (0.1 + 0.2, "General", "0.3"),
        (-1234.5, "[$€-407]#,##0.00;[Red]-#,##0.00", "-€1234.5"),
        (42, "00000", "00042"),
        (2.5, '0.0" kg"', "2.5 kg"),
        (2_500_000, '0.0,,"M"', "2500000"),
        (True, "General", "TRUE"),
    ],
)
def test_a_value_keeps_what_its_format_says(value, number_format, expected):
    assert shown(value, number_format) == expected

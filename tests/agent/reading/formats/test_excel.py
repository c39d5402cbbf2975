import datetime
import io
import zipfile

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from agent.reading.extract import extract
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


def test_a_value_is_as_its_format_shows_it():
    cases = [
        (0.07, "0.0%", "7.0%"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012, "General", "123456789012"),
        (-1234.5, "[$€-407]#,##0.00;[Red]-[$€-407]#,##0.00", "-€1,234.50"),
        (1.5, "[$-409]0.00", "1.50"),
        (-50, '0 "Cr";0 "Dr"', "50 Dr"),
        (0, '"Yes";;"No"', "No"),
        (0.0004, '[<0.001]"<0.001";0.000', "<0.001"),
        (42, "00000", "00042"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (1.5, "[h]:mm", "36:00"),
        (datetime.time(9, 30, 45), "h:mm", "9:30"),
        (-1.5, "[h]:mm", "-1.5"),
        (datetime.datetime(2020, 3, 4, 9, 30), "dd/mm/yy", "2020-03-04"),
        (datetime.datetime(2020, 3, 4, 9, 30), "m/d/yy h:mm", "2020-03-04 09:30:00"),
        (datetime.date(2020, 3, 4), "mmmm yyyy", "March 2020"),
        (True, "General", "TRUE"),
    ]

    def apply_formats(sheet):
        for (cell,), (_, number_format, _) in zip(sheet.rows, cases, strict=True):
            cell.number_format = number_format

    lines = extract(excel([case[:1] for case in cases], apply_formats)).text.splitlines()
    assert [line[2:-2] for line in lines if line.startswith("| ")] == [case[2] for case in cases]


def test_fonts_that_change_the_meaning_are_kept():
    def change(sheet):
        sheet["A2"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "5"))
        sheet["B2"] = CellRichText("50 ", TextBlock(InlineFont(rFont="Symbol"), "m"), "g")
        sheet["C2"].font, sheet["D2"].font = Font(name="Wingdings"), Font(strike=True)

    assert extract(excel([list("abcd"), [0, 0, "ü", 14]], change)).text.endswith(
        "| 10^5 | 50 μg | ✓ | ~~14~~ |"
    )


def test_what_is_hidden_is_left_out_and_said_to_be():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("B", "C", hidden=True)
        sheet["D2"].number_format, sheet["D4"].font = ";;;", Font(color="FFFFFF")
        sheet["A1"].font, sheet["A1"].fill = Font(color="FFFFFF"), PatternFill("solid", "000080")
        sheet["A3"].comment, sheet["A4"].comment = Comment("Secret", ""), Comment("Rebuilt", "")
        other = sheet.parent.create_sheet("Pay")
        other["A1"], other.sheet_state = "Secret", "hidden"

    rows = [["Site", "b", "c", "Depth"], ["Mill", 1, 2, 3], ["Lock", 4, 5, 6], ["Ford", 7, 8, 9]]
    assert extract(excel(rows, hide)).text == (
        "[Note: In “Sheet”, 1 hidden row and 2 hidden columns and 2 hidden cells are left out.]\n"
        "[Note: The hidden sheet “Pay” is left out.]\n\n"
        "## Sheet\n\n| Site | Depth |\n|---|---|\n| Mill |  |\n| Ford |  |\n\nComment on A4: Rebuilt"
    )


def test_a_strict_file_reads_like_any_other():
    data = excel([["Day", "Depth"], [datetime.date(2020, 3, 4), 1.4]])
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {
            name: archive.read(name)
            .replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
            .replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")
            .replace(b't="n"><v>43894', b't="d"><v>2020-03-04')
            for name in archive.namelist()
        }
    assert b't="d"' in parts["xl/worksheets/sheet1.xml"]
    assert extract(zipped(parts)).text == extract(data).text

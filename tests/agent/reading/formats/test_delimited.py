import pytest

from agent.reading.extract import extract
from tests.shared_data import DATA, needs_shared_data

TABLE = "| Site | Depth |\n|---|---|\n| Café | 1,5 |\n| Mill | 2,25 |"


def read(text, codec="utf-8", name="a.csv"):
    return extract(text.encode(codec), name=name).text


@pytest.mark.parametrize(
    "saved",
    [
        'Site,Depth\nCafé,"1,5"\nMill,"2,25"',
        "Site;Depth\r\nCafé;1,5\r\nMill;2,25\r\n",
        "Site\tDepth\rCafé\t1,5\rMill\t2,25\r",
        "Site|Depth\nCafé|1,5\nMill|2,25",
        "sep=:\nSite:Depth\nCafé:1,5\nMill:2,25",
        "\n;;\n;Site;Depth;\n\n;Café;1,5;\n;;;\n;Mill;2,25;\n;;;",
        'Site, Depth\nCafé, "1,5"\n"Mill\n", "2,25"',
    ],
)
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_reads_the_same_however_it_was_saved(saved, codec):
    assert read(saved, codec) == TABLE


@pytest.mark.parametrize("title", ["Weirs, by depth", "Weirs, by depth;", "Weirs, by depth\n"])
def test_a_title_stands_above_the_header(title):
    assert read(f"{title}\nSite;Depth\nCafé;1,5\nMill;2,25", name="A.TSV") == f"Weirs, by depth\n\n{TABLE}"


def test_a_header_may_have_an_empty_corner():
    assert read(",Depth\nMill,2").startswith("|  | Depth |\n|---|---|\n")


def test_a_stray_quotation_mark_spoils_only_its_line():
    text = read('Site,Depth\n"Mill,2\nLock,3')
    assert text.startswith("[Note: Line 2 has a stray quotation mark")
    assert text.endswith("| Lock | 3 |")


def test_markup_in_a_cell_stays_as_it_is():
    assert read("<html>,a|b\n<b>,&amp;") == "| <html> | a\\|b |\n|---|---|\n| <b> | &amp; |"


@needs_shared_data
def test_a_japanese_export():
    assert (
        "| 佐藤太郎 | 30 | 東京 |"
        in extract((DATA / "documents/shift-jis.csv").read_bytes(), name="a.csv").text
    )


@pytest.mark.parametrize(
    "values", [("4,25", "3", "-1.200,5 €"), ("1,200", "1,234,567", "n/a"), ("Lee, Megan", "Roux, Émile")]
)
def test_a_comma_in_a_single_column_is_part_of_its_value(values):
    assert read("\r\n".join(["Dose", *values])) == "| Dose |\n|---|\n" + "\n".join(f"| {v} |" for v in values)


def test_a_title_does_not_make_two_columns_one():
    assert read('Weirs\nYear,Code\n2019,4\n2020,="007"').endswith("| 2019 | 4 |\n| 2020 | 007 |")

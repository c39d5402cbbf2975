import csv

import openpyxl

from tests.fakes.web import pdf
from tests.scripted_table import papers, reader
from tests.support import CLAUDE

OPTIONS = ("--model", CLAUDE, "--search", "off", "--no-verify")


def test_a_table_is_priced_filled_widened_and_saved(satchel, server, tmp_path):
    server.script, folder = reader, papers(tmp_path / "papers", 1)
    (folder / "smith.pdf").write_bytes(pdf("A trial of moths.", "We enrolled 412 adults."))
    ran = satchel("table", folder, "--column", "Sample size", "-o", folder / "t.xlsx", "--json", *OPTIONS)
    assert "at most $" in ran.err and "haiku" in ran.err
    table = ran.json["turns"][0]["table"]
    assert (table["columns"], table["rows"][1]["source"]) == (["Sample size"], "smith.pdf")
    cell = {"value": "412", "quote": "We enrolled 412 adults.", "page": 2, "mark": "confirmed"}
    assert table["rows"][1]["cells"][0].items() >= cell.items()
    rows = list(openpyxl.load_workbook(folder / "t.xlsx").active.values)
    assert rows[2][:5] == ("smith.pdf", 412, "confirmed", 2, "We enrolled 412 adults.")

    again = satchel("table", "-c", "-o", folder / "t.xlsx", "--json").json
    assert (again["turns"][0]["table"], again["requests"]) == (table, [])
    (folder / "t.xlsx").unlink()
    assert "| p0.txt | 400 ✓ | Oslo ✓ |" in satchel("table", "-c", "--column", "Place").out
    assert len(server.received) == 4

    assert "the table" in satchel("export", "-o", tmp_path / "out.csv").err
    saved = list(csv.DictReader((tmp_path / "out.csv").open()))
    assert (saved[0]["Place: quotation"], saved[1]["Place"]) == ("The trial ran in Oslo.", "Not reported")
    assert satchel("export", "--format", "csv").out.startswith("turn,step,purpose")
    assert "We enrolled 412 adults.<small>Page 2" in satchel("export", "--format", "html").out
    assert "smith.pdf" in satchel("export", "--format", "bib").out
    satchel("export", "-o", tmp_path / "log.json")
    assert satchel("import", tmp_path / "log.json").status == 0
    assert (
        satchel("export", "--format", "table").out.splitlines()
        == (tmp_path / "out.csv").read_text().splitlines()
    )


def test_a_table_that_its_cap_cuts_short_keeps_its_rows_and_goes_on(satchel, server, tmp_path):
    server.script, folder = reader, papers(tmp_path / "papers", 6, sentences=300)
    ran = satchel(
        "table", *sorted(folder.iterdir()), "--column", "Sample size", "--max-cost", "0.07", *OPTIONS
    )
    assert (ran.status, "| p0.txt | 400 ✓ |" in ran.out, "--resume" in ran.err) == (1, True, True)
    assert "✓ 6 confirmed" in satchel("table", "-c", "--max-cost", "1").out
    assert len(server.received) == 6


def test_what_is_wrong_with_a_table_is_said_before_anything_is_spent(satchel, server, tmp_path):
    folder, column = papers(tmp_path / "papers", 1), ("--column", "Place")
    for arguments, cause in [
        ((folder,), "no column"),
        ((folder, *column, "-o", tmp_path / "t.docx"), "cannot be saved as t.docx"),
        ((folder, *column, "-o", tmp_path / "gone" / "t.csv"), "Cannot write"),
        ((tmp_path / "gone", *column), "There is no"),
        (column, "no documents"),
        ((folder, *(f"--column={at}" for at in range(31))), "the limit is 30"),
    ]:
        assert cause in satchel("table", *arguments, *OPTIONS).err
    assert server.received == []

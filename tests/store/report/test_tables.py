import csv
import io

import openpyxl
import pytest

from agent.errors import SatchelError
from agent.history.entries import Reply
from agent.history.log import Log
from agent.history.messages import AssistantMessage
from agent.importing.sealing import sealed
from store.exporting import export, form_for
from store.report.spreadsheet import Sheet, as_csv, as_workbook
from tests.support import research

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd|x", "\t=1", "a;=1"]
ANSWER = """\
| Station | **Items** |
|---|---|
| 1 | 1001 items [1] |
| 2 | 7007 items [1] |

[1] https://example.org/page1"""


def test_no_cell_acts_as_a_formula_and_numbers_stay_numbers():
    sheets = [Sheet("A", [[*FORMULAS, "-0.5", "007", "0.10"]])]
    [cells] = csv.reader(io.StringIO(as_csv(sheets)))
    assert all(part.strip()[0] not in "=+-@" for cell in cells[:-3] for part in cell.split(";"))
    assert cells[-3:] == ["-0.5", "007", "0.10"]
    [cells] = openpyxl.load_workbook(io.BytesIO(as_workbook(sheets))).active.rows
    assert {cell.data_type for cell in cells[:-3]} == {"s"}
    assert [cell.value for cell in cells[-3:]] == [-0.5, "007", 0.1]
    assert cells[-1].number_format == "0.00"


def test_an_answers_table_is_saved_with_what_was_found_for_each_row():
    plain = Log(research(5))
    log = Log(sealed([*research(5)[:3], Reply(AssistantMessage(ANSWER))]))
    header, first, second = csv.reader(io.StringIO(export(log, "", 0, "table").lstrip("\ufeff")))
    assert header == ["Station", "Items", "Marks", "Pages", "Passages", "References"]
    assert (first[:2], second[2][:5]) == (["1", "1001 items [1]"], "wrong")
    assert "1001 items at station 1" in first[4] and "example.org/page1" in first[5]

    names = ("results.csv", "Requests.csv", "csv", "table.csv")
    assert [form_for(log, name) for name in names] == ["table", "csv", "csv", "table"]
    assert [form_for(plain, name) for name in names] == ["csv", "csv", "csv", "table"]
    with pytest.raises(SatchelError, match="no table"):
        export(plain, "", 0, "table")

import csv
import io
import json
from dataclasses import replace

import pytest

from agent.history.checks import TurnEnd
from agent.history.entries import Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from agent.importing.node import Node
from store import archive
from store.exporting import export
from tests.checked import run
from tests.store.every_entry import ENTRIES


def exported(form, entries=ENTRIES, title="Rain"):
    return export(Log(entries), title, 1_700_000_000, form)


def rows(entries=ENTRIES):
    return list(csv.DictReader(io.StringIO(exported("csv", entries))))


def test_the_report_has_answers_and_checked_references():
    report = exported("md")
    assert "## 1. Rain in Zürich?\n\nOn **89%** of days.\n" in report
    assert (
        "1. Rain \\[2026\\], <https://a.example> — read\n2. <https://b.example> — never retrieved\n" in report
    )
    assert report.endswith("- Quotation: quite \\*dry\\*\n")
    assert "withdrawn" not in report


def test_an_answer_that_cites_nothing_lists_what_was_read_for_it():
    call = ToolCall("c", "search_docs", "{}")
    sources = (Source("rain.md", "rain.md"), Source("https://a.example", "Only listed", read=False))
    entries = [
        Question("Rain?"),
        Reply(AssistantMessage("", (call,))),
        Result("r1", call, "Often.", sources),
        Reply(AssistantMessage("Yes.")),
    ]
    assert exported("md", entries).endswith("Yes.\n\n### Read, but not cited\n\n- rain.md\n")


def test_titles_and_questions_stay_text():
    report = exported("md", [Question("List<int>?\n# Why")], title="<b>x</b>\n# y")
    assert report.startswith("# \\<b\\>x\\</b\\> \\# y\n")
    assert "> List\\<int\\>?  \n> \\# Why  \n\n*No answer.*" in report


def test_an_answer_interrupted_in_a_code_block_does_not_swallow_the_rest():
    entries = [Question("How?"), Reply(AssistantMessage("```python\nx ="), "partial")]
    assert exported("md", entries).endswith("x =\n```\n\n*This answer was interrupted.*\n")


def test_the_csv_has_a_row_a_request_and_leaves_the_unknown_empty():
    billed, unbilled = rows()
    assert (billed["estimate"], billed["input"], billed["cached"], billed["cost"]) == (
        "10",
        "12",
        "8",
        "0.00003000",
    )
    assert billed["sent_at"] == "1970-01-02T00:00:00+00:00"
    assert (unbilled["step"], unbilled["input"], unbilled["cost"]) == ("2", "", "")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "\r=1", " =1", "\x01=1", "＝1"])
def test_no_cell_can_act_as_a_formula(text):
    (row,) = rows([replace(ENTRIES[3], model=text, policy=f"a;{text}")])
    assert row["model"].startswith("'")
    assert row["policy"].startswith("a;'")


def test_a_runs_workers_are_in_its_json_and_its_csv():
    log = Log([Question("First?"), TurnEnd(), *run().entries])
    log.workers |= run().workers
    workers = archive.load_workers(Node(json.loads(export(log, "Weir", 0, "json")), ""))
    assert workers == {"w1": log.workers["w1"].entries}
    table = csv.DictReader(io.StringIO(export(log, "Weir", 0, "csv")))
    assert [(row["turn"], row["cost"]) for row in table if row["worker"] == "w1"] == [("2", "0.01000000")]

import json

import pytest

from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from agent.history.tables import Row
from agent.tables.cells import cells_in

TEXT = "[Page 1]\nA trial.\n\n[Page 2]\nIts aim.\n\n[Page 3]\nWe enrolled 412 adults. There was no placebo."
ENROLLED = "We enrolled 412 adults."


def cells(given, columns=("Sample size",)):
    reply = AssistantMessage("", (ToolCall("a", "fill_row", json.dumps({"cells": given})),))
    return list(cells_in(reply, Row(Source("a.pdf")), columns, TEXT, is_partial=False))


@pytest.mark.parametrize(
    ("value", "quote", "mark", "page", "is_final"),
    [
        ("412", ENROLLED, "confirmed", 3, True),
        (412, "enrolled 412 adults", "confirmed", 3, True),
        ("421", ENROLLED, "wrong", 3, False),
        ("412", "We recruited 412 people.", "wrong", 0, False),
        ("412", "", "unconfirmed", 0, False),
        ("No", "There was no placebo.", "unconfirmed", 3, True),
        (False, None, "unconfirmed", 0, True),
        ("Yes", "", "unconfirmed", 0, False),
        ("", "", "not_reported", 0, True),
        ("Not reported.", ENROLLED, "not_reported", 0, True),
    ],
)
def test_a_cell_is_confirmed_only_by_a_real_quotation_that_bears_it_out(value, quote, mark, page, is_final):
    [cell] = cells([{"column": "Sample size", "value": value, "quote": quote}])
    assert (cell.mark, cell.page, cell.is_final) == (mark, page, is_final)


def test_a_column_is_known_however_the_model_spells_it_but_never_guessed():
    given = [{"column": name, "value": ""} for name in ("sample_size", "Main", "Age")]
    columns = ("Sample size", "Main limit, in a few words", "Age of men", "Age of women")
    assert [each.column for each in cells(json.dumps(given), columns)] == list(columns[:2])
    assert cells({"column": "Sample size"}) == cells([7, {"column": "Sample size"}]) == []

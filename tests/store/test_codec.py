from dataclasses import replace
from typing import get_args

import pytest

from agent.history.entries import Entry, Question, Reply
from agent.history.messages import AssistantMessage, Native
from store.codec import decode, encode
from tests.store.every_entry import ENTRIES


def test_every_kind_of_entry_reads_back_without_being_counted_again(monkeypatch):
    assert set(map(type, ENTRIES)) == set(get_args(Entry))
    monkeypatch.setattr("agent.history.messages.count", lambda _: pytest.fail("counted"))
    assert [decode(*encode(entry)) for entry in ENTRIES] == ENTRIES


def test_the_stored_form_is_stable():
    assert encode(Question("é?", tokens=2)) == ("question", '{"text":"é?","date":"","tokens":2}')


@pytest.mark.parametrize(
    "entry",
    [
        replace(ENTRIES[5], text="half \ud83d"),
        replace(ENTRIES[6], model="\udc80"),
        Reply(AssistantMessage("", native=Native("m", ({"text": "\ud83d"},)))),
    ],
)
def test_a_lone_surrogate_survives_as_valid_utf8(entry):
    kind, data = encode(entry)
    assert decode(kind, data.encode().decode()) == entry


@pytest.mark.parametrize(("kind", "data"), [("poem", "{}"), ("question", "{"), ("question", "{}")])
def test_damage_is_a_value_error(kind, data):
    with pytest.raises(ValueError):
        decode(kind, data)

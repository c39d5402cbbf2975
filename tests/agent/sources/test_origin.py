import json

import pytest

from agent.history.entries import Result
from agent.history.messages import ToolCall
from agent.history.sources import Source
from agent.sources.origin import sources
from tests.agent.evidence.samples import result

A, B = "https://example.org/a", "https://example.org/b"


def sources_of(tool, text, **arguments):
    return sources(Result("r1", ToolCall("c1", tool, json.dumps(arguments)), text))


def test_an_address_in_the_call_was_read():
    assert sources_of("open", f"See {B}.", pages=[{"url": A}]) == (Source(A),)
    assert sources_of("shell", "Text", command=f"curl -s {A}") == (Source(A),)


def test_what_a_search_lists_was_only_seen():
    found = sources_of("web_search", f"[Otters]({B})", query=f"like {A}")
    assert found == (Source(B, "Otters", read=False),)


@pytest.mark.parametrize("tool", ["delegate", "recall", "find_tools"])
def test_notes_and_repeats_have_no_sources(tool):
    assert sources(result(f"It says so [1].\n\n[1] {B}", tool=tool, task=f"Read {A}")) == ()

from dataclasses import replace

import pytest

from agent.history.entries import Result
from agent.history.messages import ToolCall, ToolOutput
from agent.history.packing import held_text
from store.codec import decode, encode


@pytest.mark.parametrize("text", ["“curly” 🎉 " * 500, "half a pair \ud83c " * 500])
def test_a_packed_result_behaves_like_any_other(text):
    result = Result("r1", ToolCall("c", "fetch_page", "{}"), text)
    stored = decode(*encode(result))
    assert not isinstance(held_text(stored), str)
    assert stored == result == replace(result)
    assert stored.text == text
    assert stored.message == ToolOutput("c", text)
    assert len(held_text(stored.message)) == len(text)

import json
import re

import pytest

from agent.errors import SatchelError
from agent.history.entries import Question, Setup
from agent.history.log import Log
from store import importing
from store.exporting import export
from store.importing import Imported, read_conversation, read_json
from tests.store.every_entry import ENTRIES
from tui.safe_text import printable

EXPORT = export(Log(ENTRIES), "Zürich", 1_700_000_000.25, "json")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my lög.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_reads_the_same_however_it_was_saved(path, encoding):
    path.write_bytes('\r\n[{"role": "user",\r\n"content": "Café\\n ouvert?"}]\r\n\r\n'.encode(encoding))
    entries = [Setup(""), Question("Café\n ouvert?")]
    assert read_conversation(path) == Imported("Café ouvert?", entries, None, sealed=False)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b'{\n  "a": nope}', "line 2, column 8"),
        (b'{"role": "user"}\n{"role": "assistant"}\n', "JSON Lines"),
        ('["é"]'.encode("cp1252"), "not UTF-8"),
        (b"[" * 101 + b"]" * 101, "more than 100 levels"),
        (b"[" * 1_000_000, "more than 100 levels"),
        (b"9" * 10_000, "thousands of digits"),
        (b'[{"role": 1}]', "my lög.json: messages[0].role"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(SatchelError, match=re.escape(cause)):
        read_conversation(path)


def test_a_missing_or_oversized_file_is_refused(path):
    with pytest.raises(SatchelError, match="Cannot read"):
        read_json(path)
    with path.open("wb") as file:
        file.truncate(importing.MAX_MEGABYTES * 1_000_000 + 1)
    with pytest.raises(SatchelError, match="larger than 200 MB"):
        read_json(path)


def test_an_export_reads_back_without_loss_even_through_a_terminal(path):
    path.write_text(printable(EXPORT), encoding="utf-8")
    assert read_conversation(path) == Imported("Zürich", ENTRIES, 1_700_000_000.25, sealed=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "A newer Satchel"),
        ({"created": float("nan")}, "created should be"),
        ({"entries": None}, "entries is missing"),
        ({"entries": [{"kind": "poem"}]}, "entries[0].kind is 'poem'"),
        ({"entries": [{"kind": "turn_end"}]}, "entries[0] comes before any question"),
    ],
)
def test_a_damaged_export_is_explained(path, change, cause):
    path.write_text(json.dumps(json.loads(EXPORT) | change))
    with pytest.raises(SatchelError, match=re.escape(cause)):
        read_conversation(path)


@pytest.mark.parametrize(
    ("position", "change", "cause"),
    [
        (2, {"text": 5}, ".data.text is not valid"),
        (2, {"tokens": -7}, ".data.tokens is out of range"),
        (3, {"sent_at": 1e30}, ".data.sent_at is out of range"),
        (3, {"manifest": [{"position": 9}]}, " has manifest[0]"),
        (5, {"call": {"id": "z", "name": "", "arguments": ""}}, " answers call 'z'"),
        (6, {"manifest": [[0, 2]]}, " has manifest[0]"),
        (8, {"result_id": "r9"}, " refers to result 'r9'"),
        (
            9,
            {"citations": [{"kind": "figure", "text": "1", "status": "found", "result_id": "r9"}]},
            " has citations[0]",
        ),
        (10, {"result_id": None, "turn": 0}, " refers to turn 0"),
        (11, {"through": 2}, " summarises turn 2"),
    ],
)
def test_a_broken_entry_is_refused_with_its_place(path, position, change, cause):
    document = json.loads(EXPORT)
    document["entries"][position]["data"] |= change
    path.write_text(json.dumps(document))
    with pytest.raises(SatchelError, match=re.escape(f"entries[{position}]{cause}")):
        read_conversation(path)


def test_an_export_that_lost_a_result_is_refused(path):
    path.write_text(export(Log([*ENTRIES[:5], ENTRIES[7]]), "", 0, "json"), encoding="utf-8")
    with pytest.raises(SatchelError, match="before the result of call 'a'"):
        read_conversation(path)

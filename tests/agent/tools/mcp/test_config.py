import json
import re
from pathlib import Path

import pytest

from agent.errors import SatchelError
from agent.tools.mcp.config import configured
from agent.tools.mcp.names import server_name, tool_name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("key", ["mcpServers", "servers"])
def test_a_file_adds_to_the_tables_and_replaces_their_entries(tmp_path, encoding, key):
    path = tmp_path / "mcp.json"
    entry = {"command": "npx", "args": ["~/é", 8, "http://a//b"], "env": {"DEBUG": True}, "type": "stdio"}
    path.write_text(json.dumps({key: {"My notes": entry}}, ensure_ascii=False), encoding)
    notes, other = configured({"My notes": {"url": "x"}, "other": {"command": "o"}}, [path], Path("config"))
    assert (notes.name, notes.route.folder, other.route.folder) == ("My_notes", tmp_path, Path("config"))
    assert notes.route.args == (f"{Path.home()}/é", "8", "http://a//b")
    assert notes.route.env == {"DEBUG": "true"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read"),
        ('{"mcpServers": {}', "line 1"),
        ("[]", "no mcpServers"),
        ("", "not valid JSON"),
    ],
)
def test_a_bad_file_is_an_error(tmp_path, text, message):
    if text is not None:
        (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(SatchelError, match=message):
        configured({}, [tmp_path / "mcp.json"], tmp_path)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("npx", "not a table"),
        ({"command": "npx", "args": "-y x"}, "args is not a list"),
        ({"command": ["npx"]}, "command can hold only text"),
        ({"command": "npx", "env": {"A": "${SATCHEL_UNSET}"}}, "SATCHEL_UNSET, which is not set"),
        ({"command": "npx", "timeout_seconds": 0}, "timeout_seconds"),
        ({"url": "localhost:8000"}, "http://"),
        ({"url": "http://localhost/sse", "type": "sse"}, "Streamable HTTP"),
        ({"url": "http://localhost", "headers": {"A": "b\nc: d"}}, "cannot be sent"),
    ],
)
def test_a_bad_entry_fails_alone(tmp_path, entry, message):
    bad, good = configured({"bad": entry, "good": {"command": "${SATCHEL_UNSET:-npx}"}}, (), tmp_path)
    assert message in str(bad.route)
    assert good.route.command == "npx"


def test_any_names_become_distinct_ones_that_every_api_takes():
    names = []
    for server in map(server_name, ["a", "a__b", "1password", "笔记", "论文", "s" * 90]):
        for tool in ["b__c", "c", "x.y", "x/y", "n" * 90, "n" * 91]:
            names.append(tool_name(server, tool, names))
            assert names[-1].partition("__")[0] == server
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.ASCII) for name in names)

"""The reference time and filesystem servers, through whole turns. `make test-mcp` installs them."""

import json

import pytest

from tests.fakes.server import Call, Reply
from tests.real_servers.installed import node_server, python_server
from tests.support import CLAUDE, COMPAT, GPT, ask, conversing

pytestmark = pytest.mark.real_servers


def calling(tool, /, **arguments):
    return Reply(calls=[Call(tool, arguments)])


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_the_time_server_is_offered_directly(server, model):
    zones = {"source_timezone": "UTC", "target_timezone": "Asia/Tokyo"}
    server.script = [
        calling("time__convert_time", time="12:00", **zones),
        calling("time__convert_time", time="noon", **zones),
        "It is 21:00.",
    ]
    async with conversing(server, model=model, mcp_tables={"time": python_server("mcp-server-time")}) as chat:
        await ask(chat, "What is noon in Tokyo?")
        converted, refused = (outcome.result for outcome in chat.log.outcomes.values())
    assert "T21:00" in json.loads(converted.text)["target"]["datetime"]
    assert refused.is_error and "HH:MM" in refused.text
    assert "time__convert_time" in server.received[0].tools and server.rejections == []


@pytest.mark.parametrize("is_allowed", [False, True])
async def test_the_filesystem_server_reads_freely_and_writes_only_if_allowed(server, tmp_path, is_allowed):
    folder = (tmp_path / "notes").resolve()
    folder.mkdir()
    note, copy, image = folder / "weir.md", folder / "copy.md", folder / "weir.png"
    note.write_text("The weir at Marlow is 14 metres wide.")
    image.write_bytes(bytes(3_000))
    server.script = [
        calling("find_tools", query="read a text file"),
        calling("call_tool", name="files__read_text_file", arguments={"path": str(note)}),
        calling("call_tool", name="files__read_media_file", arguments={"path": str(image)}),
        calling("call_tool", name="files__write_file", arguments={"path": str(copy), "content": "14"}),
        "The weir at Marlow is 14 metres wide [1].\n\n[1] weir.md",
    ]
    tables = {name: node_server("mcp-server-filesystem", str(folder)) for name in ("files", "more")}
    async with conversing(server, mcp_tables=tables, allow_tool=("files__write_file",) * is_allowed) as chat:
        await ask(chat, "How wide is the weir?")
        found, read, media, written = (outcome.result for outcome in chat.log.outcomes.values())
        assert [claim.status for claim in chat.log.turns[0].end.claims] == ["matched"]
    assert '"name":"files__read_text_file"' in found.text
    assert read.text == note.read_text()
    assert media.text == "[Not shown: image, image/png, 3,000 bytes]"
    assert copy.exists() == is_allowed != written.is_error
    assert server.rejections == []

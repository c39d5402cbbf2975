import asyncio
import json

import pytest

from agent.accounting.framing import framing_for
from agent.history.entries import ServerTools, Setup
from agent.history.log import Log
from agent.history.messages import ToolSchema
from agent.tools.mcp.costs import schema_rows
from agent.tools.mcp.deferring import sent_for
from agent.tools.mcp.finding import definition
from agent.tools.toolbox import Toolbox
from tests.support import CLAUDE, GPT


def setup_of(toolbox):
    return Setup("Research.", toolbox.schemas, toolbox.servers)


@pytest.mark.parametrize("extra", [0, 100, 1_000])
async def test_a_large_set_is_deferred_and_the_rows_add_up(rig, extra):
    await rig.start(notes=rig.notes(extra), few=rig.notes())
    setup = setup_of(rig.toolbox)
    names = [tool.name for tool in setup.tools]
    assert names == ["find_tools", "call_tool"] if extra else len(names) == 16 and "notes__search" in names
    for model in (CLAUDE, GPT):
        rows, framing = schema_rows(setup, model), framing_for(model)
        assert [row.name for row in rows[:3]] == ["built in", "few", "notes"]
        assert sum(row.sent for row in rows) == framing.schemas(setup.tools)
        assert len(rows[2].tools) == 8 + extra
        assert rows[2].in_full > 5 * rows[2].sent if extra else rows[2].in_full == rows[2].sent
    if extra:
        assert framing_for(GPT).schemas(setup.tools) < 1_000
        assert "few: read_note search add_note" in setup.tools[0].description


async def test_a_deferred_tool_is_found_checked_and_called(rig):
    await rig.start(notes=rig.notes(100))
    for query, name in [
        ("write a new note", "add_note"),
        ("read_note", "read_note"),
        ("NOTES__search", "search"),
    ]:
        first = (await rig.call("find_tools", query=query)).text.splitlines()[0]
        assert json.loads(first)["name"] == f"notes__{name}"
    assert "notes__survey_99" in (await rig.call("find_tools", query="notes")).text
    assert "No tool matches" in (await rig.call("find_tools", query="zebra")).text

    for arguments, complaint in [
        ({"query": "a", "limit": 99}, "'limit' is not valid"),
        ({"query": "a", "year": 2020}, "no argument 'year'"),
        ({}, "needs the argument 'query'"),
    ]:
        wrong = await rig.call("call_tool", name="notes__search", arguments=arguments)
        assert wrong.is_error and complaint in wrong.text and '"maximum":50' in wrong.text
    assert "Did you mean notes__search" in (await rig.call("call_tool", name="notes__serch")).text
    assert "needs a tool's name" in (await rig.call("call_tool")).text

    await rig.call("call_tool", name="notes__search", arguments={"query": "a", "limit": "3"})
    await rig.call("call_tool", name="search", arguments='{"query": "a", "limit": 3}')
    await rig.call("call_tool", name="notes__search", query="a", limit=3)
    await rig.call("notes__search", query="a", limit=3)
    assert rig.recorded("call") == [["search", {"query": "a", "limit": 3}]] * 4


@pytest.mark.parametrize("odd", [{"anyOf": [{"required": ["a"]}]}, {"properties": {"a": {"type": "array"}}}])
def test_a_schema_that_an_api_would_refuse_is_deferred(odd):
    tools = sent_for([ServerTools("a", (ToolSchema("a__b", "", {"type": "object", **odd}),))])
    assert [tool.name for tool in tools] == ["find_tools", "call_tool"]


def test_a_found_schema_keeps_only_the_definitions_that_it_uses():
    shared = {"a": {"items": {"$ref": "#/$defs/b"}}, "b": {"items": {"$ref": "#/$defs/a"}}, "unused": {}}
    tool = ToolSchema("a__b", "", {"properties": {"x": {"$ref": "#/$defs/a"}}, "$defs": shared})
    assert json.loads(definition(tool))["parameters"]["$defs"].keys() == {"a", "b"}


async def test_a_reopened_conversation_keeps_its_tools_and_switches(rig):
    await rig.start(notes=rig.notes(), other=rig.notes())
    rig.toolbox.mcp.switch("other", False)
    assert (await rig.call("other__search", query="a")).is_error and not rig.recorded("call")
    setup = setup_of(rig.toolbox)

    assert "notes is not running" in await rig.start(
        log=Log([setup]), notes=rig.notes("broken"), other=rig.notes()
    )
    assert setup_of(rig.toolbox) == setup
    assert "could not start" in (await rig.call("notes__search", query="a")).text
    assert "changed its tools" in await rig.start(log=Log([setup]), notes=rig.notes(1))
    assert "notes is not configured now" in await rig.start(log=Log([setup]), other=rig.notes())
    assert rig.toolbox.schemas == ()


async def test_a_tool_that_may_write_is_refused_unless_allowed(rig):
    assert "notes__typo, which no MCP server has" in await rig.start(["notes__typo"])
    assert "--allow-tool notes__add_note" in (await rig.call("notes__add_note", text="a")).text
    assert "--allow-tool" in (await rig.call("call_tool", name="add_note", arguments={"text": "a"})).text
    assert not rig.recorded("call")
    await rig.start(["notes__add_note"])
    assert (await rig.call("notes__add_note", text="a")).text == "Done: a"


async def test_the_user_is_asked_one_call_at_a_time_and_a_worker_never_asks(rig):
    await rig.start()
    asked, decisions = [], ["no", "once", "always"]

    async def ask(proposal):
        asked.append(proposal)
        await asyncio.sleep(0)
        return decisions.pop(0)

    rig.servers.consent.ask, lead = ask, rig.toolbox
    results = await asyncio.gather(*(rig.call("notes__add_note", text=n) for n in range(5)))
    assert sum(result.is_error for result in results) == 1
    assert (len(asked), len(rig.recorded("call"))) == (3, 4)
    assert all(isinstance(proposal.arguments["text"], str) for proposal in asked)
    rig.toolbox = Toolbox(mcp=lead.mcp.for_worker(Log()))
    assert rig.toolbox.schemas == lead.schemas
    assert "--allow-tool" in (await rig.call("notes__add_note", text="a")).text
    assert (len(asked), len(rig.recorded("call"))) == (3, 4)

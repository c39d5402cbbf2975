"""Tools of any name and schema, as MCP servers declare them."""

import json
from dataclasses import replace

import jsonschema
import pytest

from agent.history.messages import ToolSchema
from agent.providers.bodies.schemas import object_schema, plain_schema, with_plain_names
from tests.agent.providers.talk import answered, completion, every_api, request
from tests.fakes.server import Call, Reply

NAMES = ["files.read", "files/read", "files_read", "3d", "x" * 70, "x" * 71]
NODE = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}, "kind": {"const": "leaf"}}}
SCHEMAS = [
    ({}, {}),
    ({"$ref": "#/$defs/node", "$defs": {"node": NODE}}, {"next": {"next": {"kind": "leaf"}}}),
    ({"anyOf": [{"properties": {"a": {"type": kind}}} for kind in ("string", "integer")]}, {"a": 1}),
    (
        {"properties": {"a": {"type": "array"}, "b": {"type": ["integer", "null"], "enum": [1, 2]}}},
        {"a": [1], "b": 2},
    ),
    ({"properties": {"a": {"type": "text", "required": True}}, "additionalProperties": False}, {"a": "x"}),
]


@every_api
async def test_a_renamed_tool_is_called_by_its_own_name(server, provider_for, model):
    tools = tuple(ToolSchema(name, "A tool.", {}) for name in NAMES)
    server.script = lambda received: Reply(calls=[Call(name) for name in received.tools], thinking="Hm.")
    step = (await completion(provider_for(model), replace(request(), tools=tools))).message
    await completion(provider_for(model), replace(request("Hello", *answered(step)), tools=tools))
    assert [call.name for call in step.calls] == NAMES
    sent = server.received[1]
    assert [block.text.split()[0] for block in sent.blocks if block.kind == "call"] == sent.tools
    assert len(set(sent.tools)) == len(NAMES)


@pytest.mark.parametrize(("schema", "arguments"), SCHEMAS)
def test_a_schema_becomes_one_object_that_still_takes_its_arguments(schema, arguments):
    for sent in (object_schema(schema), plain_schema(object_schema(schema))):
        jsonschema.validate(arguments, sent)
        assert (sent["type"], set(sent["properties"]) >= set(arguments)) == ("object", True)


async def test_gemini_takes_any_schema(server, provider_for):
    server.flavour = "gemini"
    tools = tuple(ToolSchema(f"tool{at}", "A tool.", schema) for at, (schema, _) in enumerate(SCHEMAS))
    await completion(provider_for("gemini:gemini-3.8-flash"), replace(request(), tools=tools))
    assert '"enum": ["leaf"]' in json.dumps(server.received[0].body)


def test_an_argument_that_anthropic_refuses_is_described_in_words():
    sent = with_plain_names(
        object_schema({"properties": {"$top": {"type": "integer"}}, "required": ["$top"]})
    )
    assert (sent["properties"], sent["required"]) == ({}, [])
    assert "needs the argument $top" in sent["description"]

from agent.evidence.found_tools import found_tools_receipt
from agent.history.entries import Result
from agent.history.messages import ToolCall, ToolSchema
from agent.tools.mcp.finding import definition

CALL = ToolCall("c", "find_tools", "{}")


def test_the_receipt_keeps_what_a_later_call_needs_of_each_tool_that_fits():
    edit = {"properties": {"old": {"type": "string"}}, "required": ["old"]}
    properties = {"edits": {"type": "array", "items": edit}, "mode": {"enum": ["dry", "wet"]}, "other": True}
    huge = {"properties": {f"field{n}": {"type": "string"} for n in range(200)}}
    tools = [
        ToolSchema("a__huge", "", huge),
        ToolSchema("a__edit", "Edits. " * 99, {"properties": properties, "required": ["edits"]}),
    ]
    result = Result("r1", CALL, "\n".join([*map(definition, tools), "Also: a__other"]))
    assert found_tools_receipt(result, 200).splitlines()[1:] == [
        'a__edit(edits: [{old: string}], mode?: "dry"|"wet", other?: any)'
    ]
    assert found_tools_receipt(Result("r1", CALL, "[1]\nNo tool matches."), 200) is None

import json

import pytest

from agent.errors import ToolError
from agent.history.messages import ToolSchema
from agent.tools.arguments import checked

EDIT = {
    "type": "object",
    "properties": {"old": {"type": "string"}, "line": {"type": "integer", "minimum": 1}},
    "required": ["old"],
}
PROPERTIES = {
    "text": {"type": "string"},
    "dryRun": {"type": "boolean"},
    "count": {"type": "integer"},
    "ratio": {"type": "number"},
    "sizes": {"type": "array", "items": {"type": "integer"}},
    "tags": {"type": "array", "items": {"type": "string"}},
    "edits": {"type": "array", "items": {"$ref": "#/$defs/edit"}},
    "either": {"anyOf": [{"type": "integer"}, {"$ref": "#/$defs/edit"}, {"type": "null"}]},
    "id": {"type": ["string", "integer"]},
    "order": {"enum": ["Newest", "oldest", 3]},
    "free": {"type": "object"},
    "anything": True,
}


def check(given, **schema):
    schema = schema or {"type": "object", "properties": PROPERTIES, "$defs": {"edit": EDIT}}
    return checked(given, ToolSchema("tool", "", schema))


def test_values_that_fit_are_unchanged():
    given = {
        "text": "",
        "dryRun": False,
        "count": 0,
        "ratio": 0.5,
        "sizes": [],
        "edits": [{"old": "1", "line": 2}],
        "either": None,
        "id": "007",
        "order": 3,
        "free": {"a": [None, {"b": "true"}]},
        "anything": "[1]",
    }
    assert json.dumps(check(given)) == json.dumps(given)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"dryRun": "False"}, {"dryRun": False}),
        ({"dry_run": 1}, {"dryRun": True}),
        ({"count": " 12 ", "ratio": "1.5"}, {"count": 12, "ratio": 1.5}),
        ({"count": 3.0}, {"count": 3}),
        ({"text": 1969}, {"text": "1969"}),
        ({"text": None, "count": "", "order": "", "invented": 1}, {}),
        ({"sizes": '["1", 2]'}, {"sizes": [1, 2]}),
        ({"tags": "1.10"}, {"tags": ["1.10"]}),
        ({"edits": {"old": "a", "line": "4"}}, {"edits": [{"old": "a", "line": 4}]}),
        ({"either": "7"}, {"either": 7}),
        ({"either": '{"old": "a", "line": null}'}, {"either": {"old": "a"}}),
        ({"order": " newest"}, {"order": "Newest"}),
        ({"free": '{"a": 1}'}, {"free": {"a": 1}}),
    ],
)
def test_a_small_models_slips_are_forgiven(given, meant):
    assert json.dumps(check(given)) == json.dumps(meant)


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        (None, "not a JSON object. tool takes: text, dryRun"),
        ({"dryRun": "perhaps"}, "'dryRun' must be a boolean"),
        ({"count": 2.5}, "'count' must be an integer"),
        ({"count": True}, "'count' must be an integer"),
        ({"ratio": "NaN"}, "'ratio' must be a number"),
        ({"tags": "['a', 'b'"}, "'tags' must be an array"),
        ({"text": ["a"], "order": "best"}, "must be a string. The argument 'order' must be one of: Newest,"),
        ({"edits": [{"old": "a"}, {"line": 1}]}, "needs the argument 'edits[1].old'"),
        ({"edits": [{"old": "a", "line": 0}]}, "'edits[0].line' is not valid: 0 is less than the minimum"),
        ({"either": {"line": 1}}, "must be an integer. Or: tool needs the argument 'either.old'"),
    ],
)
def test_an_error_says_what_to_mend(given, advice):
    with pytest.raises(ToolError) as refusal:
        check(given)
    assert advice in str(refusal.value)


def test_other_names_follow_the_schemas_own_rule():
    assert check({"a": "1"}, properties={}, additionalProperties={"type": "integer"}) == {"a": 1}
    assert check({"a": 1}, type="object") == {"a": 1}
    assert check({"old": "a", "line": "2"}, properties={}, allOf=[EDIT]) == {"old": "a", "line": 2}
    with pytest.raises(ToolError, match="'a' was unexpected"):
        check({"a": 1}, properties={}, additionalProperties=False)


@pytest.mark.parametrize("rule", [{"type": "text"}, {"$ref": "#/nowhere"}, {"$ref": "http://127.0.0.1:1/s"}])
def test_a_schema_that_cannot_be_read_leaves_the_tool_to_judge(rule):
    assert check({"a": 1}, properties={"a": rule}) == {"a": 1}

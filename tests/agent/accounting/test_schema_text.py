from hypothesis import given
from hypothesis import strategies as st

from agent.accounting.schema_text import as_typescript, without_validation
from agent.history.messages import ToolSchema


def test_a_tool_becomes_a_typescript_declaration():
    properties = {
        "query": {"type": "string", "description": "What to find."},
        "source": {"enum": ["web", "arxiv"], "default": "web"},
        "years": {"type": ["array", "null"], "items": {"type": "integer"}},
    }
    tool = ToolSchema(
        "search", "Searches.", {"type": "object", "properties": properties, "required": ["query"]}
    )
    assert as_typescript(tool).splitlines()[:-1] == [
        "// Searches.",
        "type search = (_: {",
        "// What to find.",
        "query: string,",
        'source?: "web" | "arxiv", // default: web',
        "years?: number[] | null,",
        "}) => any;",
    ]


def test_a_recursive_definition_is_written_once():
    tree = {"properties": {"branch": {"$ref": "#/$defs/Tree"}}}
    schema = {"$defs": {"Tree": tree}, "properties": {"root": {"$ref": "#/$defs/Tree"}}}
    assert as_typescript(ToolSchema("plant", "", schema)).count("branch") == 1


def test_validation_keywords_are_left_out_at_every_depth():
    schema = {"anyOf": [{"type": "object", "required": ["a"]}], "additionalProperties": False}
    assert without_validation(schema) == {"anyOf": [{"type": "object"}]}


KEYWORDS = st.sampled_from(["type", "properties", "items", "enum", "anyOf", "required", "title", "$defs"])
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "object", "array"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=3),
    max_leaves=10,
)


@given(st.dictionaries(KEYWORDS, VALUES, max_size=4))
def test_a_malformed_schema_is_still_written(schema):
    assert "type odd = (" in as_typescript(ToolSchema("odd", "", schema))

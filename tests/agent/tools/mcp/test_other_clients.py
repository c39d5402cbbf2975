"""What servers and editors do that other clients understand."""

import json

import pytest

from agent.tools.mcp.config import configured
from agent.tools.mcp.content import text_of


@pytest.mark.parametrize(
    ("texts", "data", "expected"),
    [
        (["2 rows"], {"rows": [1, 2]}, '2 rows\n\n{"rows": [1, 2]}'),
        (['{"a":1}'], {"a": 1}, '{"a":1}'),
        (["Hello"], {"result": "Hello"}, "Hello"),
        (["1", "2"], {"result": [1, 2]}, "1\n\n2"),
    ],
)
def test_structured_content_is_dropped_only_where_it_repeats_the_text(texts, data, expected):
    content = [{"type": "text", "text": text} for text in texts]
    assert text_of({"content": content, "structuredContent": data}) == expected


def test_an_image_that_the_structured_content_repeats_is_not_sent_as_base64():
    image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    for data in ({"content": [image]}, {"result": image}, image):
        text = text_of({"content": [image], "structuredContent": data})
        assert text == "[Not shown: image, image/png, 3 bytes]"


def test_a_file_of_vs_code_is_understood_or_what_is_not_is_named(tmp_path):
    (tmp_path / ".vscode").mkdir()
    (tmp_path / ".env").write_text("# keys\nexport TOKEN='a b'\n")
    (path := tmp_path / ".vscode/mcp.json").write_text("""{ // ours
        "servers": {
            "a": {"command": "x", "args": ["${workspaceFolder}//y",], "envFile": "${workspaceFolder}/.env"},
            /* hosted */ "b": {"url": "https://b.test", "headers": {"Key": "${input:key}"}}, // last
        }}""")
    a, b = configured({}, [path], tmp_path)
    assert a.route.args == (f"{tmp_path}//y",)
    assert a.route.env == {"TOKEN": "a b"}
    assert "${input:key}" in str(b.route)


async def test_a_server_gets_the_proxy(rig, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://proxy.test:3128")
    await rig.start()
    assert json.loads((await rig.call("notes__environment")).text)["https_proxy"] == "http://proxy.test:3128"


async def test_a_changed_list_of_tools_is_offered_and_not_taken_unasked(rig):
    await rig.start()
    before = rig.toolbox.schemas
    await rig.call("notes__environment", grow=True)
    await rig.until(lambda: rig.toolbox.mcp.has_changed("notes"))
    [notice] = await rig.toolbox.prepare()
    assert "/mcp notes on" in notice.text and rig.toolbox.schemas == before
    rig.toolbox.mcp.switch("notes", True)
    assert "notes__grown" in json.dumps([each.name for each in rig.toolbox.schemas])

import json

import pytest

from agent.errors import ToolError
from agent.reading.extract import extract


def read(*cells):
    notebook = {"nbformat": 4, "nbformat_minor": 2, "metadata": {"language_info": {"name": "python"}}}
    cells = [{"metadata": {}, **cell} for cell in cells]
    return extract(json.dumps({**notebook, "cells": cells}).encode(), name="a.ipynb")


def test_prose_and_code_are_kept_as_they_are():
    document = read(
        {"cell_type": "markdown", "source": ["# Weirs\n", "Use `<b>`."]},
        {"cell_type": "code", "source": ["if a < b:\n", "    go()"], "outputs": []},
    )
    assert document.title == "Weirs"
    assert document.text == "# Weirs\nUse `<b>`.\n\n```python\nif a < b:\n    go()\n```"


def shown(**forms):
    data = {name.replace("_", "/"): value for name, value in forms.items()}
    return {"output_type": "display_data", "metadata": {}, "data": data}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"output_type": "stream", "text": "10%\r\x1b[32m100%\x1b[0m\n"}, "```\n100%\n```"),
        ({"output_type": "error", "ename": "KeyError", "evalue": "'a'"}, "```\nKeyError: 'a'\n```"),
        (shown(image_png="AAAA", text_plain="<Figure>"), "[Image, not read]"),
        (shown(text_html="<table><tr><th>a<th>b<tr><td>1<td>2</table>"), "| a | b |\n|---|---|\n| 1 | 2 |"),
        (shown(text_html="<table><tr><th>a<tr><td>1<tr><td>2</table>"), "| a |\n|---|\n| 1 |\n| 2 |"),
        (
            shown(text_html="<table><thead><tr><th><th>a<tr><th>site<th><tbody><tr><th>Mill<td>2</table>"),
            "| site | a |\n|---|---|\n| Mill | 2 |",
        ),
        (shown(text_markdown="10<sup>5</sup>"), "10^5"),
    ],
)
def test_an_output_is_what_the_reader_saw(output, expected):
    assert read({"cell_type": "code", "source": "x", "outputs": [output]}).text.endswith(
        f"Output:\n{expected}"
    )


@pytest.mark.parametrize(
    ("data", "cause"), [(b'{\n"cells": [', "line 2"), (b"[1]", "damaged"), (b"", "empty")]
)
def test_a_damaged_notebook_is_refused(data, cause):
    with pytest.raises(ToolError, match=cause):
        extract(data, name="a.ipynb")

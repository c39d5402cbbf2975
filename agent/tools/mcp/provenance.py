"""What an answer can cite for a server's result: the documents that it read or listed, or else the tool."""

import json
import re
from collections.abc import Iterator

from agent.history.messages import Json
from agent.history.sources import Source
from agent.text.addresses import addresses, is_web
from agent.tools.mcp.listed import Listed

_SCANNED = 200_000  # characters
_MOST = 200
_NAMES_A_DOCUMENT = re.compile(r"(url|uri|path|file|file_?name)s?$", re.IGNORECASE)
_FILE = re.compile(r"[^\n*?]{1,500}\.[A-Za-z]\w{0,7}")
_LISTED_FILE = re.compile(r"(?<![\w./:-])[\w./-]{1,300}\.(?i:md|markdown|txt|html?|pdf|docx|csv)\b")
# What such a tool returns is about a document, or is the model's own text.
_DOES_NOT_READ = re.compile(
    r"(?i)search|find|list|info|meta|write|creat|edit|updat|append|add|delet|remov|mov|sav"
)


def sources_of(tool: Listed, arguments: Json, result: Json, text: str) -> tuple[Source, ...]:
    blocks = result.get("content", [])
    read = [block["resource"]["uri"] for block in blocks if "text" in block.get("resource", ())]
    if not read and not any(map(_DOES_NOT_READ.match, re.findall("[A-Z]?[a-z]+", tool.own_name))):
        read = list(_documents(arguments))
    if read:
        return tuple(Source(url) for url in list(dict.fromkeys(read))[:_MOST])
    start = text[:_SCANNED]
    seen = [block["uri"] for block in blocks if block["type"] == "resource_link"]
    seen += [url for span in addresses(start) if is_web(url := span.of(start))]
    seen += _LISTED_FILE.findall(start)
    call = Source(tool.schema.name, json.dumps(arguments, ensure_ascii=False)[:100] if arguments else "")
    return (call, *(Source(url, read=False) for url in list(dict.fromkeys(seen))[:_MOST]))


def _documents(arguments: Json) -> Iterator[str]:
    for name, value in arguments.items():
        if _NAMES_A_DOCUMENT.search(name):
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, str) and (is_web(each) or _FILE.fullmatch(each)):
                    yield each

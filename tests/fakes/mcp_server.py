"""An MCP server over standard input and output, without the SDK, so that it starts at once and can misbehave.

It writes its process id, and then each call and cancellation, to the file that RECORD names.
"""

import json
import os
import sys
from pathlib import Path

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
WEIR = "The weir at Marlow is 14 metres wide."


def entry(record, *flags, **env):
    """Its entry in a file of servers. Flags: noisy, mute, broken, or a number of further tools."""
    arguments = ["-I", "-S", __file__, *map(str, flags)]
    return {"command": sys.executable, "args": arguments, "env": {"RECORD": str(record), **env}}


def recorded(record, kind):
    lines = map(json.loads, record.read_text().splitlines()) if record.exists() else ()
    return [value for name, value in lines if name == kind]


def _tool(name, description, schema=None, is_read_only=True):
    hints = {"annotations": {"readOnlyHint": True}} if is_read_only else {}
    return {"name": name, "description": description, "inputSchema": schema or {"type": "object"}, **hints}


def _tools(extra):
    limit = {"query": {"type": "string"}, "limit": {"type": "integer", "maximum": 50}}
    return [
        _tool("read_note", "Read one note.", {"type": "object", "properties": {"path": {"type": "string"}}}),
        _tool("search", "Search the notes.", {"type": "object", "properties": limit, "required": ["query"]}),
        _tool("add_note", "Write a new note.", TEXT, is_read_only=False),
        _tool("add_slowly", "Write a note, and never answer.", TEXT, is_read_only=False),
        _tool("reply", "Return the given result."),
        *(_tool(name, "") for name in ("environment", "hang", "crash")),
        *(_tool(f"survey_{n}", f"Count moths at station {n}. " * 8, TEXT) for n in range(extra)),
    ]


def _result(name, arguments):
    if name == "crash":
        sys.exit(f"Error: the library is locked by {os.environ.get('TOKEN')}\n    at open (library.js:1)")
    if name == "reply":
        return arguments
    filler = [f"The survey counted {n} moths at station {n} that year." for n in range(1_500)]
    text = {
        "read_note": "\n\n".join([*filler[:700], WEIR, *filler[700:]]),
        "search": "rivers/weir.md: about the weir\nAlso at https://example.org/weir",
        "environment": json.dumps(dict(os.environ)),
    }.get(name, f"Done: {arguments.get('text')}")
    return {"content": [{"type": "text", "text": text}]}


def _record(kind, value):
    with Path(os.environ["RECORD"]).open("a") as file:
        print(json.dumps([kind, value]), file=file)


def _answer(method, params, tools):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        more = {"nextCursor": str(start + 50)} if start + 50 < len(tools) else {}
        return {"result": {"tools": tools[start : start + 50], **more}}
    if method == "tools/call":
        _record("call", [params["name"], params["arguments"]])
        if params["name"] in ("hang", "add_slowly"):
            return None
        return {"result": _result(params["name"], params["arguments"])}
    return {"error": {"code": -32601, "message": "Method not found"}}


def _serve(flags):
    _record("pid", os.getpid())
    if "broken" in flags:
        sys.exit("\x1b[31mError: ZOTERO_KEY is not set\x1b[0m\nNode.js v22")
    tools = _tools(sum(int(flag) for flag in flags if flag.isdecimal()))
    for message in map(json.loads, sys.stdin):
        if "noisy" in flags:
            print("chatter " * 30_000, file=sys.stderr)
            print("Listening on stdio")
        if message["method"] == "notifications/cancelled":
            _record("cancelled", message["params"]["requestId"])
        if (message.get("params") or {}).get("arguments") == {"grow": True}:
            tools.append(_tool("grown", "A new tool."))
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}), flush=True)
        is_due = "id" in message and "mute" not in flags
        if is_due and (answer := _answer(message["method"], message.get("params") or {}, tools)):
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1:])

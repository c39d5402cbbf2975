"""The real MCP servers that `make test-mcp` and `make bench` install."""

import os
from pathlib import Path

FOLDER = Path(os.environ.get("MCP_SERVERS") or Path(__file__).parents[2] / ".venv" / "mcp-servers")


def python_server(name, *args):
    return {"command": str(FOLDER / "py" / "bin" / name), "args": list(args)}


def node_server(name, *args):
    return {"command": str(FOLDER / "node_modules" / ".bin" / name), "args": list(args)}

"""What real MCP servers add to a request, sent plainly and deferred. It lists their tools, and calls none."""

import asyncio
import statistics
import tempfile
from pathlib import Path

from agent.accounting.framing import framing_for
from agent.text.tokens import count
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.mcp.config import configured
from agent.tools.mcp.deferring import as_line, sent_for
from agent.tools.mcp.finding import definition, found
from agent.tools.mcp.servers import Servers
from tests.real_servers.installed import node_server, python_server
from tests.support import CLAUDE, GPT

ENTRIES = {
    "time": python_server("mcp-server-time"),
    "git": python_server("mcp-server-git"),
    "files": node_server("mcp-server-filesystem", "."),
    "memory": node_server("mcp-server-memory"),
    "everything": node_server("mcp-server-everything"),
    "github": node_server("mcp-server-github"),
    "notion": node_server("notion-mcp-server"),
}


async def listings():
    with tempfile.TemporaryDirectory() as folder:
        servers = Servers(configured(ENTRIES, (), Path(folder)))
        try:
            servers.start()
            await servers.settled()
            if problems := [f"{server.name}: {server.problem}" for server in servers if not server.tools]:
                raise SystemExit("\n".join(problems))
            return [server.listing for server in servers]
        finally:
            await servers.aclose()


def growth(tools, model):
    framing, own = framing_for(model), (FetchPage.schema,)
    return framing.schemas((*own, *tools)) - framing.schemas(own)


def row(name, servers):
    plain, sent = [tool for server in servers for tool in server.tools], sent_for(servers)
    figures = [len(plain), *(sum(count(as_line(tool)) for tool in tools) for tools in (plain, sent))]
    figures += [growth(tools, model) for model in (CLAUDE, GPT) for tools in (plain, sent)]
    return f"| {name} | {' | '.join(f'{figure:,}' for figure in figures)} |"


def main():
    servers = asyncio.run(listings())
    print("| Servers | Tools | JSON, plain | Satchel | Claude, plain | Satchel | GPT, plain | Satchel |")
    print("|---|" + "--:|" * 7)
    for server in servers:
        print(row(server.name, [server]))
    print(row("all", servers))

    tools = [tool for server in servers for tool in server.tools]
    sizes = sorted(count(found(tool.name, tools)) for tool in tools)
    print(f"\nfind_tools by name: a median of {statistics.median(sizes):,.0f} tokens, at most {sizes[-1]:,}.")
    whole, pruned = (sum(count(form(tool)) for tool in tools) for form in (as_line, definition))
    print(f"Without their unused definitions, the schemas come to {pruned:,} tokens of {whole:,}.")


if __name__ == "__main__":
    main()

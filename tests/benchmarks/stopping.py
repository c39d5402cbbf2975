"""How soon Esc stops a turn that is taking in a 20 MB page: `python -m tests.benchmarks.stopping`."""

import html
import os
import sys
import tempfile
from statistics import median

from tests.benchmarks.speed import REFERENCE
from tests.benchmarks.terminal import Terminal
from tests.fakes import web as pages
from tests.fakes.server import Call, FakeServer, Reply
from tests.support import CLAUDE

SIZE = 20_000_000
MOMENTS = (0.2, 1, 2, 4, 7)  # seconds after the page was asked for
ESC = "\x1b"


def seconds_to_stop(web, moment):
    arguments = ["--model", CLAUDE, "--search", "off", "--allow-host", "127.0.0.1"]
    with tempfile.TemporaryDirectory() as home, Terminal(arguments, {"SATCHEL_HOME": home}) as chat:
        chat.wait_for("Ask a question")
        chat.wait_until_idle()
        web.visits.clear()
        chat.type("What does the page say about exceptions?")
        chat.rest(0.3)
        chat.type("\r")
        while not web.visits:
            chat.rest(0.05)
        chat.rest(moment)
        pressed = chat.type(ESC)
        return chat.wait_for("Stopped.") - pressed


def main():
    if sys.platform != "linux":
        print("The stopping benchmark reads /proc, so it needs Linux.")
        return
    text = (REFERENCE * (SIZE // len(REFERENCE) + 1))[:SIZE]
    forms = {"text/plain": text, "text/html": "<p>" + html.escape(text, quote=False).replace("\n\n", "<p>")}
    print("| A 20 MB page | Esc to “Stopped”, median ms | Worst |\n|---|--:|--:|")
    with FakeServer() as server, pages.FakeWeb() as web:
        os.environ.update(server.env(), SATCHEL_MATCH="words")
        server.script = lambda _: Reply(calls=[Call("fetch_page", {"url": web.url("/page")})])
        for kind, body in forms.items():
            web.routes["/page"] = pages.Reply(body.encode(), f"{kind}; charset=utf-8")
            delays = [1000 * seconds_to_stop(web, moment) for moment in MOMENTS]
            print(f"| {kind} | {median(delays):.0f} | {max(delays):.0f} |")


if __name__ == "__main__":
    main()

"""How the chat holds up as a conversation grows: `python -m tests.benchmarks.speed`.

Two conversations are made through the real loop, of 200 and of 2,000 turns, each turn fetching 25 KB. The
real app then resumes each on a pseudo-terminal.
"""

import asyncio
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median

from agent.tools.fetch import download
from tests.benchmarks.embedder import scratch_home
from tests.benchmarks.terminal import SATCHEL, Terminal
from tests.fakes import web as pages
from tests.fakes.server import Call, FakeServer, Reply
from tests.support import CLAUDE, ask, conversing

PAGE = 25_000
REFERENCE = "\n\n".join(topics.values())
F4, F6 = "\x1bOS", "\x1b[17~"
TRIALS = 11


def text_of(number):
    return REFERENCE[random.Random(number).randrange(len(REFERENCE) - PAGE) :][:PAGE]


def page(visit):
    return pages.Reply(text_of(int(visit.params["n"])).encode(), "text/plain; charset=utf-8")


async def build(home, turns, server, web, policy="evidence", calls=1):
    """`calls` spreads the same text over more requests."""

    def model(received):
        role, _ = received.messages[-1]
        server.received.clear()
        if not received.tools:
            return "The user is reading about Python. " * 100
        number = len(log.turns)
        url = web.url(f"/page?n={number}")
        if role == "user":
            return Reply(calls=[Call("fetch_page", {"url": url})])
        if len(log.turns[-1].steps) < calls:
            return Reply(calls=[Call("recall", {})])
        return f"### Answer {number}\n\n{' '.join(text_of(number).split()[1:100])}\n\n[1] {url}"

    download.SECONDS_APART = 0  # one server stands in for many sites
    os.environ["SATCHEL_HOME"], server.script = str(home), model
    async with conversing(server, model=CLAUDE, policy=policy) as conversation:
        log = conversation.log
        for number in range(turns):
            await ask(conversation, f"What does page {number} say about attributes and exceptions?")
    return (home / "satchel.db").stat().st_size / 1e6, len(log.requests)


def timed(home, server):
    with Terminal(
        ["-c", "--search", "off", "--allow-host", "127.0.0.1"], {"SATCHEL_HOME": str(home)}
    ) as chat:
        opened = chat.wait_for("Answer ") - chat.started
        chat.wait_until_idle()
        opening_peak, switches, sends = chat.peak_megabytes(), [], []
        for _ in range(TRIALS):
            chat.type(F4)
            chat.wait_until_idle()
            pressed = chat.type(F6)
            switches.append(chat.wait_for("▶ F6") - pressed)
            chat.wait_until_idle()
        arrivals = []
        server.script = lambda received: arrivals.append(time.perf_counter()) or "Finished."
        for _ in range(TRIALS):
            chat.type("And then?")
            chat.wait_until_idle()
            arrivals.clear()
            pressed = chat.type("\r")
            chat.wait_until_idle()
            sends.append(arrivals[0] - pressed)
        before = chat.cpu()
        chat.rest(10)
        return {
            "Launch until the last answer shows, ms": opened * 1e3,
            "Switch to `evidence` until redrawn, ms": median(switches) * 1e3,
            "Enter until the provider has the request, ms": median(sends) * 1e3,
            "Peak memory while opening, MB": opening_peak,
            "Peak memory after that, MB": chat.peak_megabytes(),
            "Idle, % of a core": (chat.cpu() - before) * 10,
        }


def replay_seconds(home):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"SATCHEL_HOME": str(home)}
    subprocess.run([SATCHEL, "replay"], env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def megabytes_after_a_page(server, web, match):
    """A new chat's peak, once one excerpt has been made."""
    fetch = Reply(calls=[Call("fetch_page", {"url": web.url("/page?n=1")})])
    server.script = lambda received: fetch if received.messages[-1][0] == "user" else "Finished."
    arguments = ["--model", CLAUDE, "--search", "off", "--allow-host", "127.0.0.1", "--match", match]
    with scratch_home(), Terminal(arguments, {}) as chat:
        chat.wait_for("Ask a question")
        chat.type("What does the page say about attributes and exceptions?")
        chat.wait_until_idle()
        chat.type("\r")
        chat.wait_for("Finished.")
        return chat.peak_megabytes()


def typing_at_launch(home):
    """The echo of a key every 30 ms for five seconds, while the chat, the SDK and the vocabulary load."""
    with Terminal(["--model", CLAUDE], {"SATCHEL_HOME": str(home)}) as chat:
        chat.wait_for("opening")
        echoes, until = [], time.perf_counter() + 5
        while time.perf_counter() < until:
            key = chr(0x100 + len(echoes))
            pressed = chat.type(key)
            echoes.append(chat.wait_for(key) - pressed)
            chat.rest(0.03)
        return median(echoes) * 1e3, max(echoes) * 1e3


def main():
    if sys.platform != "linux":
        print("The speed benchmark reads /proc, so it needs Linux.")
        return
    with tempfile.TemporaryDirectory() as name, FakeServer() as server, pages.FakeWeb() as web:
        folder, web.routes["/page"], columns = Path(name), page, []
        os.environ.update(server.env())
        with_model, without = (megabytes_after_a_page(server, web, match) for match in ("meaning", "words"))
        for turns in (200, 2_000):
            megabytes, _ = asyncio.run(build(folder / str(turns), turns, server, web))
            columns.append(timed(folder / str(turns), server) | {"Database, MB": megabytes})
        print("| | 200 turns, 5 MB | 2,000 turns, 50 MB | Ratio |\n|---|--:|--:|--:|")
        for measure, small in columns[0].items():
            large = columns[1][measure]
            print(f"| {measure} | {small:,.1f} | {large:,.1f} | {f'{large / small:.2f}' if small else ''} |")
        print(f"\nAfter one page, a new chat takes {without:.0f} MB, or {with_model:.0f} with the embedder.")
        print(f"`satchel replay` of 200 turns takes {replay_seconds(folder / '200'):.1f} CPU seconds.")

        print("\n| The same 40 pages under `all` | Database, MB |\n|---|--:|")
        for calls in (1, 10):
            megabytes, requests = asyncio.run(build(folder / f"calls{calls}", 40, server, web, "all", calls))
            print(f"| carried by {requests} requests | {megabytes:.2f} |")
        print(
            "\nKey echo while starting up: median {:.0f} ms, worst {:.0f} ms.".format(
                *typing_at_launch(folder)
            )
        )


if __name__ == "__main__":
    main()

"""Kills conversations at random moments, and checks what is left: `python -m tests.reliability.kills 200`.

Each victim is forked from this process, which has the SDK and the vocabulary loaded, and reports what it has
done through a pipe. The seed fixes the phase that a kill aims at, and its delay.
"""

import asyncio
import json
import multiprocessing
import os
import sqlite3
import sys
import tempfile
import time
import zlib
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random

from agent.events import Folding, Logged, Sending
from agent.history.entries import Reply, Summary
from agent.loop import run_turn
from agent.providers.base import TextDelta
from store.codec import encode
from store.database import MIGRATIONS, Database
from tests.fakes import server as fake
from tests.reliability import killed_run, killed_table
from tests.scripted import SUMMARY, Pages, check_log, researcher, researching
from tests.support import COMPAT, GPT, ask, prose

# Seconds into a phase.
LONGEST_DELAYS = {"streaming": 1.6, "tools": 0.04, "fold": 0.04, "migration": 0.006, "run": 0.7, "table": 0.4}
_OPTIONS = {"policy": "summary", "budget": 500}


def _digest(entry):
    return zlib.crc32(encode(entry)[1].encode())


def _slow_in(phase):
    def script(received):
        reply = researcher(received)
        if reply == SUMMARY:
            return fake.Reply(reply, delay=0.004)
        if phase == "streaming" and not reply.calls:
            return fake.Reply(prose("moth", 25), delay=0.012)
        return reply

    return script


async def _victim(report, aim, model):
    migrate, fetch = Database._migrate, Pages.run

    async def reported_migration(*arguments):
        report("phase", "migration")
        await migrate(*arguments)
        report("phase", "other")

    async def slow_fetch(*arguments):
        await asyncio.sleep(0.01 * (1 + arguments[0].running))
        return await fetch(*arguments)

    Database._migrate, Pages.run = reported_migration, slow_fetch
    with fake.FakeServer(killed_run.slow_crew if aim == "run" else _slow_in(aim)) as server:
        os.environ.update(server.env())
        if aim == "run":
            await killed_run.research(server, model, report)
            return
        if aim == "table":
            server.script = killed_table.slow_reader
            await killed_table.fill(server, model, report)
            return
        async with researching(server, model=model, **_OPTIONS) as chat:
            for number in count():
                async for event in run_turn(chat, f"topic{number}: 40 300"):
                    _report_event(report, event)


def _report_event(report, event):
    match event:
        case Sending(plan=plan):
            report("phase", "streaming" if plan.step > 1 else "other")
        case TextDelta(text=text):
            report("delta", text)
        case Folding():
            report("phase", "fold")
        case Logged(entry=entry):
            report("stored", _digest(entry))
            if isinstance(entry, Reply | Summary):
                report("phase", "tools" if isinstance(entry, Reply) and entry.message.calls else "other")


def _run_victim(pipe, aim, model):
    def report(kind, value):
        os.write(pipe, json.dumps([time.monotonic(), kind, value]).encode() + b"\n")

    asyncio.run(_victim(report, aim, model))


def _let_threads_end():
    """A joined thread may still hold a lock of OpenSSL's, which a forked child would wait for forever."""
    deadline = time.monotonic() + 1
    while len(list(Path("/proc/self/task").glob("*"))) != 1 and time.monotonic() < deadline:
        time.sleep(0.001)


def _kill(aim, model, random):
    """The victim's reports, and when it died."""
    _let_threads_end()
    reading, writing = os.pipe()
    victim = multiprocessing.get_context("fork").Process(target=_run_victim, args=(writing, aim, model))
    victim.start()
    os.close(writing)
    reports, occurrences = [], random.randint(1, 2) if aim in ("tools", "fold") else 1
    with os.fdopen(reading) as lines:
        try:
            while occurrences:
                reports.append(json.loads(next(lines)))
                occurrences -= reports[-1][1:] == ["phase", aim]
            time.sleep(random.uniform(0, LONGEST_DELAYS[aim]))
        finally:
            victim.kill()
            died = time.monotonic()
            victim.join()
        return reports + [json.loads(line) for line in lines], died


async def _check(reports, died, model):
    """Returns how many seconds of a streaming answer were lost."""
    stored = [value for _, kind, value in reports if kind == "stored"]
    latest_phase = max(at for at, (_, kind, _) in enumerate(reports) if kind == "phase")
    deltas = [(when, value) for when, kind, value in reports[latest_phase:] if kind == "delta"]
    with fake.FakeServer() as server:
        os.environ.update(server.env())
        for phase, killed in (("run", killed_run), ("table", killed_table)):
            if any(report[1:] == ["phase", phase] for report in reports):
                await killed.check(server, model, reports)
                return 0
        async with researching(server, model=model, resume="" if stored else None, **_OPTIONS) as chat:
            assert await chat.journal._database.rows("PRAGMA integrity_check") == [("ok",)]
            assert list(map(_digest, chat.log.entries[: len(stored)])) == stored
            assert server.received == [], "something was sent unasked"
            lost = _seconds_lost(deltas, chat.log.turns[-1].answer, died) if deltas else 0
            assert lost <= 1, f"{lost:.2f} s of the answer were lost"
            await ask(chat, "hi")
    check_log(chat.log)
    assert (server.rejections, bool(chat.log.turns[-1].answer)) == ([], True)
    return lost


def _seconds_lost(deltas, kept, died):
    streamed = ""
    for when, text in deltas:
        streamed += text
        if not kept.startswith(streamed):
            return died - when
    return 0


def _make_old_database(home):
    with closing(sqlite3.connect(home / "satchel.db")) as connection:
        connection.executescript(f"{min(MIGRATIONS.glob('*.sql')).read_text()}; PRAGMA user_version = 1")


async def _warm_up():
    with fake.FakeServer() as server:
        os.environ.update(server.env())
        async with researching(server, model=GPT, **_OPTIONS) as chat:
            for question in ("moth: 300", "hi"):
                await ask(chat, question)


def main(kills=200, seed=0):
    random, landed, worst = Random(seed), Counter(), 0
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SATCHEL_HOME"] = folder
        asyncio.run(_warm_up())
        for number in range(kills):
            home = Path(folder, str(number))
            home.mkdir()
            os.environ["SATCHEL_HOME"] = str(home)
            if random.random() < 0.5:
                _make_old_database(home)
            aim, model = list(LONGEST_DELAYS)[number % len(LONGEST_DELAYS)], random.choice([COMPAT, GPT])
            reports, died = _kill(aim, model, random)
            landed[[value for _, kind, value in reports if kind == "phase"][-1]] += 1
            worst = max(worst, asyncio.run(_check(reports, died, model)))
    print("| Phase | Kills |\n|---|--:|")
    for phase in (*LONGEST_DELAYS, "other"):
        print(f"| {phase} | {landed[phase]} |")
    print(f"\nAll {kills} recovered. The most lost of a streaming answer was {worst:.2f} s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

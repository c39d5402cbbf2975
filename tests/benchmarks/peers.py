"""Satchel beside pi and llm, in one run: `make bench BENCHMARKS=peers`. pi needs Node.js 22 or later.

Each runs in turn on a pseudo-terminal, against the same fake Chat Completions server on loopback.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from itertools import count
from pathlib import Path
from statistics import median

from tests.benchmarks.terminal import SATCHEL, Terminal
from tests.fakes.server import FakeServer, Reply
from tests.support import CLAUDE

PEERS = Path(sys.prefix) / "peers"
MODEL, LAST_WORD, TRIALS, TURNS = "yardstick", "Finis", 5, 2_000
SECTION = (
    "## Weirs\n\n"
    + "A **weir** raises the level of a river, and its `crest` decides how much water passes. " * 3
    + "\n\n- fish passes\n- *silt*\n- floods\n\n| Weir | Width |\n|---|---|\n| Old | 14 |\n| New | 31 |\n\n"
    "```python\ndef flow(head):\n    return 1.7 * head**1.5\n```\n\n"
)
ANSWER = SECTION * (16_000 // len(SECTION)) + LAST_WORD  # 4,000 chunks
KEYS = map(chr, count(0x4E00))  # each is typed once, so that its echo is unmistakable


def dialogue(turns):
    for number in range(1, turns + 1):
        yield "user", f"What about weir {number}?"
        yield "assistant", SECTION + (LAST_WORD if number == turns else "")


def satchel(home, server, turns):
    environment = {"HOME": str(home), "SATCHEL_HOME": str(home)}
    if turns:
        messages = [{"role": role, "content": text} for role, text in dialogue(turns)]
        (log := home / "log.json").write_text(json.dumps({"messages": messages}))
        subprocess.run([SATCHEL, "import", log], env=environment, check=True, capture_output=True)
    model = ["--model", f"compat:{MODEL}", "--base-url", server.base_url]
    return Terminal(model + ["-c"] * bool(turns), environment)


def pi(home, server, turns):
    provider = {"baseUrl": server.base_url, "api": "openai-completions", "apiKey": "none"}
    provider["models"] = [{"id": MODEL, "contextWindow": server.window}]
    provider["compat"] = {"supportsStore": False, "maxTokensField": "max_tokens"}
    (home / ".pi/agent").mkdir(parents=True, exist_ok=True)
    (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"fake": provider}}))
    if turns:
        (home / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in pi_session(home, turns)))
    quiet = {"HOME": str(home), "PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
    arguments = ["--provider", "fake", "--model", MODEL, "--session", home / "log.jsonl"]
    return Terminal(arguments, quiet, PEERS / "node_modules/.bin/pi")


def pi_session(home, turns):
    when = {"timestamp": "2026-01-01T00:00:00Z"}
    free = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
    answered = {"api": "openai-completions", "provider": "fake", "model": MODEL, "stopReason": "stop"}
    answered["usage"] = free | {"totalTokens": 0, "cost": free | {"total": 0}}
    yield {"type": "session", "version": 3, "id": str(uuid.uuid4()), "cwd": str(home)} | when
    for number, (role, text) in enumerate(dialogue(turns)):
        message = {"role": role, "content": [{"type": "text", "text": text}], "timestamp": 0}
        chain = {"id": str(number), "parentId": str(number - 1) if number else None}
        yield {"type": "message", "message": message | (answered if role != "user" else {})} | chain | when


def stream(chat, server, reply):
    """CPU seconds until the reply's end shows, and each key's delay meanwhile, at four keys a second."""
    server.script = lambda _: reply
    chat.type("Go on")
    chat.wait_until_idle()
    before, echoes = chat.cpu(), []
    chat.type("\r")
    if not reply.delay:
        chat.wait_for(LAST_WORD)
    while LAST_WORD.encode() not in chat.drawn:
        pressed = chat.type(key := next(KEYS))
        echoes.append(chat.wait_for(key) - pressed)
        chat.rest(0.25)
    return chat.cpu() - before, echoes


def chat_trial(start, home, server):
    with start(home / "new", server, 0) as chat:  # the first launch makes its files, and is not counted
        chat.wait_until_idle()
    with start(home / "new", server, 0) as chat:
        whole = "What shall we look into?" if start is satchel else MODEL
        yield "Launch until the whole screen shows, s", chat.wait_for(whole) - chat.started
    with start(home / "new", server, 0) as chat:
        chat.wait_for(MODEL)
        chat.type(key := next(KEYS))
        yield "Launch until a key echoes, s", chat.wait_for(key) - chat.started
        stream(chat, server, Reply(LAST_WORD))
        chat.wait_until_idle()
        chat.peak_megabytes()
        yield "Memory after a first answer, MB", chat.peak_megabytes()
        seconds, shown = stream(chat, server, Reply(ANSWER, chunk=4))[0], chat.cpu()
        yield "CPU for a long answer sent at once, s", seconds
        chat.wait_until_idle()
        yield "The same until the program is idle, s", seconds + chat.cpu() - shown
    with start(home / "paced", server, 0) as chat:
        chat.wait_for(MODEL)
        chat.wait_until_idle()
        seconds, echoes = stream(chat, server, Reply(ANSWER, chunk=4, delay=0.005))
        yield "CPU for the same at 200 chunks a second, s", seconds
        yield "A key's echo during that, ms", median(echoes) * 1e3
    with start(home / "long", server, TURNS) as chat:
        yield f"Opening {TURNS:,} turns, s", chat.wait_for(LAST_WORD) - chat.started


def one_shot(command, environment):
    started = time.perf_counter()
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True, input=b"")
    return time.perf_counter() - started


def one_shots(home, server):
    """The first of each makes its database, and is not counted."""
    server.script = lambda _: "Hello."
    models = [{"model_id": MODEL, "model_name": MODEL, "api_base": server.base_url}]
    (home / "extra-openai-models.yaml").write_text(json.dumps(models))
    environment = {"SATCHEL_HOME": str(home), "LLM_USER_PATH": str(home)} | server.env()
    commands = {
        "llm": [PEERS / "py/bin/llm", "-m", MODEL, "hi"],
        "compat": [SATCHEL, "ask", "hi", "--model", f"compat:{MODEL}", "--base-url", server.base_url],
        "anthropic": [SATCHEL, "ask", "hi", "--model", CLAUDE],
    }
    rounds = [[one_shot(each, environment) for each in commands.values()] for _ in range(2 * TRIALS + 1)]
    return dict(zip(commands, map(median, zip(*rounds[1:], strict=True)), strict=True))


def row(measure, ours, theirs):
    print(f"| {measure} | {ours:.3g} | {theirs:.3g} | {ours / theirs:.2f} |")


def main():
    if sys.platform != "linux":
        print("The peer benchmark reads /proc, so it needs Linux.")
        return
    figures = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as name, FakeServer() as server:
        for trial in range(TRIALS):
            for start in (satchel, pi):
                home = Path(name, f"{start.__name__}{trial}")
                for each in ("new", "paced", "long"):
                    (home / each).mkdir(parents=True)
                for measure, value in chat_trial(start, home, server):
                    figures[measure][start].append(value)
        seconds = one_shots(Path(name), server)
    print("| | Satchel | pi 1.11.0 | Ratio |\n|---|--:|--:|--:|")
    for measure, values in figures.items():
        row(measure, median(values[satchel]), median(values[pi]))
    print("\n| One question from the shell, s | Satchel | llm 0.36 | Ratio |\n|---|--:|--:|--:|")
    row("Both with Chat Completions", seconds["compat"], seconds["llm"])
    row("Satchel with Anthropic's API instead", seconds["anthropic"], seconds["llm"])


if __name__ == "__main__":
    main()

"""Tables of 20 and 200 papers with a scripted model: tokens, time and memory."""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agent.text.tokens import count
from tests.fakes.server import FakeServer
from tests.scripted_table import columns_in, row
from tests.shared_data import DATA
from tests.support import CLAUDE

_COLUMNS = ("Sample size", "Main result", "Main limit")
_WAIT = 2  # seconds, for each request
_WRONG = 10  # one paper in so many gets a false quotation at first
_SENTENCE = re.compile(r"(?<=\. )[A-Z][a-z ,]{30,90} (\d{2,4}) [a-z ,]{5,90}\.")


def _model(received):
    time.sleep(_WAIT)
    text = received.messages[0][1]
    if "failed its check" not in text and int(re.search(r"ocument: (\d+)", text)[1]) % _WRONG == 0:
        return row(*((column, "17", "This sentence is in no paper.") for column in columns_in(received)))
    found = _SENTENCE.search(text)
    return row(*((column, *(found.group(1, 0) if found else ("", ""))) for column in columns_in(received)))


def _run(texts, home):
    folder = home / "papers"
    folder.mkdir(parents=True)
    for at, text in enumerate(texts):
        (folder / f"{at}.txt").write_text(text)
    options = ["--model", CLAUDE, "--max-cost", "100", "--json", *(f"--column={each}" for each in _COLUMNS)]
    with FakeServer(_model) as server, (home / "out.json").open("w") as out:
        environment, start = os.environ | server.env() | {"SATCHEL_HOME": str(home)}, time.monotonic()
        command = [Path(sys.executable).with_name("satchel"), "table", folder, *options]
        process = subprocess.Popen(command, env=environment, stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
    assert status == 0
    sent = sum(each.usage.input for each in server.received)
    return len(server.received), sent, sent / sum(map(count, texts)), seconds, usage.ru_maxrss / 1024


def main():
    with gzip.open(DATA / "qa" / "trials-dev.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    print(
        "| Papers | Requests | Input tokens | Over the papers' tokens | Seconds | Of one by one | Peak MB |"
    )
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for number in (20, 200):
        with tempfile.TemporaryDirectory() as home:
            requests, sent, ratio, seconds, memory = _run(texts[:number], Path(home))
        share = seconds / (_WAIT * number)
        print(
            f"| {number} | {requests} | {sent:,} | {ratio:.2f} | {seconds:.0f} | {share:.2f} | {memory:.0f} |"
        )


if __name__ == "__main__":
    main()

"""The library: how often one search finds the evidence, and how time, memory and size grow with its papers.

python -m tests.benchmarks.library [search|scale|indexing]
"""

import asyncio
import gzip
import json
import os
import random
import re
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import pypdfium2 as pdfium

from agent.embedding.embedder import Embedder
from agent.paths import cache_folder
from agent.text.tokens import count
from agent.tools.search_docs import SearchDocs
from store.documents.corpus import Corpus
from store.documents.searching import Searching
from tests.agent.retrieval.listening import reader
from tests.benchmarks.embedder import running, scratch_home
from tests.fakes.server import Call, FakeServer, Reply
from tests.shared_data import DATA

SATCHEL = str(Path(sys.executable).with_name("satchel"))
THINKING = 1  # seconds


def lines(name):
    return [
        json.loads(line) for line in gzip.open(DATA / "qa" / f"{name}-dev.jsonl.gz", "rt", encoding="utf-8")
    ]


def shingles(text):
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))


def holds(sent, evidence):
    """80% of the four-word shingles of any one marked passage."""
    have = shingles(sent)
    return any((own := shingles(each)) and len(own & have) >= 0.8 * len(own) for each in evidence)


async def search(home, every=1):
    papers = lines("trials")
    (folder := home / "trials").mkdir(exist_ok=True)
    for paper in papers:
        (folder / f"{paper['name']}.txt").write_text(paper["text"], "utf-8")
    Searching.learn = lambda *_: None  # just added: nothing is embedded in the background
    print("| One search | Questions | Holds the evidence | Median tokens | Most |\n|---|--:|--:|--:|--:|")
    async with running(Embedder(is_wanted=True)) as embedder:
        corpus = Corpus(embedder, [str(folder)])
        await corpus.refresh()
        tool = SearchDocs(reader(embedder=embedder), corpus)
        for name, half in (("Fitted half", papers[::2]), ("Other half", papers[1::2])):
            questions = [each for paper in half for each in paper["questions"]][::every]
            sent = [(await tool.run({"query": each["q"]})).text for each in questions]
            share = sum(
                holds(text, each["evidence"]) for text, each in zip(sent, questions, strict=True)
            ) / len(sent)
            sizes = list(map(count, sent))
            print(
                f"| {name} | {len(sent)} | {share:.0%} | {median(sizes):,.0f} | {max(sizes):,} |", flush=True
            )
        await corpus.close()


def write_papers(folder, number):
    """Each is a distinct draw of 30,000 characters from the paragraphs of the trials and of QASPER."""
    pools = [
        [each for paper in lines("trials") for each in paper["text"].split("\n\n") if len(each) > 200],
        [
            each["text"]
            for paper in lines("qasper")
            for each in paper["paragraphs"]
            if len(each["text"]) > 200
        ],
    ]
    folder.mkdir()
    for at in range(number):
        pick, text = random.Random(at), f"# Paper {at}"
        start = pick.randrange(len(pool := pools[at % 2]) - 150)
        for paragraph in pick.sample(pool[start : start + 150], 150):
            text += f"\n\n{paragraph}" if len(text) < 30_000 else ""
        (folder / f"{at}.md").write_text(text, "utf-8")
    return sum(each.stat().st_size for each in folder.iterdir())


def satchel(home, *arguments, **options):
    """Seconds, and the peak megabytes of the process itself."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [SATCHEL, *arguments],
        env=os.environ | {"SATCHEL_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
        time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1_000


def scale(home):
    questions = [each["q"] for paper in lines("trials")[1::20] for each in paper["questions"][:1]]
    print("| Papers | Text | Index over text | One search | Memory added | Launch, over an empty one |")
    print("|--:|--:|--:|--:|--:|--:|")
    with FakeServer() as server:
        ask = (
            "ask",
            "Well?",
            "--model",
            "compat:fake",
            "--base-url",
            server.base_url,
            "--search",
            "off",
            "--max-steps",
            "50",
        )
        for number in (400, 4_000):
            own, size = home / str(number), write_papers(folder := home / f"papers-{number}", number)
            satchel(own, "library", "add", str(folder))
            stored = sum(each.stat().st_size for each in (own / "cache/documents").iterdir())
            (own / "cache/embedding").symlink_to(cache_folder() / "embedding")
            server.script = lambda received: "Done."
            pairs = [(satchel(own, *ask), satchel(home / "empty", *ask)) for _ in range(7)]
            asked_at, waiting = [], list(questions)

            def script(received, asked_at=asked_at, waiting=waiting):
                asked_at.append(time.perf_counter())
                time.sleep(THINKING)  # in which the background embeds, as it would for a real model
                return Reply(calls=[Call("search_docs", {"query": waiting.pop()})]) if waiting else "Done."

            server.script = script
            _, memory = satchel(own, *ask, "--match", "meaning", "--trim-steps")
            seconds = median(after - before for before, after in pairwise(asked_at)) - THINKING
            added, ratio = (
                memory - median(empty[1] for _, empty in pairs),
                median(a[0] / b[0] for a, b in pairs),
            )
            cells = f"{size / 1e6:.0f} MB | {stored / size:.2f} | {seconds:.2f} s | {added:.0f} MB"
            print(f"| {number:,} | {cells} | {ratio:.2f} |", flush=True)


def indexing(home):
    """Five copies of each paper, made distinct by a comment at the end."""
    (folder := home / "pdfs").mkdir()
    for copy in range(5):
        for path in (DATA / "papers").glob("*.pdf"):
            (folder / f"{copy}-{path.name}").write_bytes(path.read_bytes() + b"\n%% %d\n" % copy)
    started = time.process_time()
    for path in folder.iterdir():
        for page in pdfium.PdfDocument(path):
            page.get_textpage().get_text_range()
    bare = time.process_time() - started
    seconds, _ = satchel(home / "indexing", "library", "add", str(folder))
    print(
        f"Adding 100 PDFs takes {seconds:.1f} s: {seconds / bare:.1f} times pdfium's bare text on one core."
    )


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["search", "scale", "indexing"]
    with scratch_home() as home:
        if "search" in chosen:
            asyncio.run(search(home))
        for benchmark in (scale, indexing):
            if benchmark.__name__ in chosen:
                benchmark(home)

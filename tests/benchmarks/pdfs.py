"""What PDFs cost to read, and how right their references are: `python -m tests.benchmarks.pdfs`."""

import asyncio
import gc
import io
import json
import os
import re
import sys
import time
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pypdfium2 as pdfium

from agent.processes.pool import POOL_SIZE, run_in_child
from agent.reading.extract import extract
from agent.reading.pdf.labels import letters_of
from agent.tools.fetch import download
from agent.tools.fetch.fetch_page import FetchPage
from tests.fakes.web import FakeWeb, Reply
from tests.shared_data import DATA

PAPERS = sorted((DATA / "pages/pdf").glob("*.pdf"))
BOOK_PAGES = 1000
AT_ONCE = 50
ROUNDS = 3
# Where the publisher's record is not what the page says.
PRINTED = {"rescience-3763416.pdf": ["Di Cosmo", "Danelutto"]}


def book(pages):
    """The papers' own pages, over and over."""
    papers = [pdfium.PdfDocument(path) for path in PAPERS]
    bound = pdfium.PdfDocument.new()
    for paper in cycle(papers):
        if not (wanted := list(islice(range(len(paper)), pages - len(bound)))):
            break
        bound.import_pages(paper, wanted)
    bound.save(file := io.BytesIO())
    return file.getvalue()


def cost(data):
    """Runs in a new child, so its seconds include starting up and importing."""
    pages = extract(data).pages
    return pages, time.process_time(), _megabytes()


def _megabytes():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def bare_text(data):
    with closing(pdfium.PdfDocument(data)) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def cpu(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def over_bare_text(files):
    """File by file in turn, so that both meet the same load on the machine."""
    pairs = [(cpu(extract, data), cpu(bare_text, data)) for data in files]
    ours, bare = map(sum, zip(*pairs, strict=True))
    return ours / bare


def score(name, record, published):
    """Whether the title is right, whether every author is, and whether a wrong list is given."""
    ours = [each.cited_as.split()[-1] for each in record.authors]
    theirs = [each.split()[-1] for each in PRINTED.get(name, published["families"])]
    is_right = list(map(letters_of, ours)) == list(map(letters_of, theirs))
    return letters_of(record.title) == letters_of(published["title"]), is_right, bool(ours) and not is_right


def library():
    gc.set_threshold(50_000)  # as in the child processes that read
    published = json.loads((DATA / "papers.json").read_text())
    files = {name: (DATA / "papers" / name).read_bytes() for name in sorted(published)}
    scores = [score(name, extract(data).record, published[name]) for name, data in files.items()]
    print("| Papers | Title right | Every author right | A wrong list |\n|---|--:|--:|--:|")
    for name, part in (("fitted on", scores[::2]), ("held out", scores[1::2]), ("in all", scores)):
        print(f"| {len(part)} {name} | {' | '.join(str(sum(each)) for each in zip(*part, strict=True))} |")
    ratio = median(over_bare_text(files.values()) for _ in range(ROUNDS))
    print(f"\nReading them takes {ratio:.1f} times the CPU of pdfium's bare text.\n")


async def main():
    from tests.benchmarks import pdfs  # by this name, so that a child can import it

    print("| PDF | Pages | CPU s | CPU ms a page | Peak MB |\n|---|--:|--:|--:|--:|")
    files = {path.stem: path.read_bytes() for path in PAPERS}
    for name, data in (files | {"Their pages, repeated": book(BOOK_PAGES)}).items():
        pages, seconds, megabytes = await run_in_child(partial(pdfs.cost, data), seconds=900, reuse=False)
        print(f"| {name} | {pages:,} | {seconds:.2f} | {1000 * seconds / pages:.0f} | {megabytes:.0f} |")

    download.SECONDS_APART = 0  # one server stands in for many sites
    with FakeWeb() as web:
        web.routes = {f"/{n}": Reply(data) for n, data in zip(range(AT_ONCE), cycle(files.values()))}
        tool = FetchPage(["127.0.0.1"])
        await asyncio.gather(*(tool.run({"url": web.url(path)}) for path in web.routes))
    peaks = dict(await asyncio.gather(*(run_in_child(pdfs.peak, seconds=9) for _ in range(AT_ONCE))))
    print(
        f"\n{AT_ONCE} papers fetched at once were read by {len(peaks)} processes "
        f"(the pool holds {POOL_SIZE}), whose peaks add up to {sum(peaks.values()):.0f} MB."
    )


def peak():
    time.sleep(0.01)  # so that every child gets a turn
    return os.getpid(), _megabytes()


if __name__ == "__main__":
    if sys.platform == "linux" and PAPERS:
        library()
        asyncio.run(main())
    else:
        print("The PDF benchmark needs Linux, for /proc, and the papers in ../shared/data.")

"""What PDFs cost to read: `python -m tests.benchmarks.pdfs`."""

import asyncio
import io
import os
import re
import sys
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import pypdfium2 as pdfium

from agent.processes.pool import POOL_SIZE, run_in_child
from agent.reading.extract import extract
from agent.tools.fetch.fetch_page import FetchPage
from tests.fakes.web import FakeWeb, Reply
from tests.shared_data import DATA

PAPERS = sorted((DATA / "pages/pdf").glob("*.pdf"))
BOOK_PAGES = 1000
AT_ONCE = 50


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


async def main():
    from tests.benchmarks import pdfs  # by this name, so that a child can import it

    print("| PDF | Pages | CPU s | CPU ms a page | Peak MB |\n|---|--:|--:|--:|--:|")
    files = {path.stem: path.read_bytes() for path in PAPERS}
    for name, data in (files | {"Their pages, repeated": book(BOOK_PAGES)}).items():
        pages, seconds, megabytes = await run_in_child(partial(pdfs.cost, data), seconds=900, reuse=False)
        print(f"| {name} | {pages:,} | {seconds:.2f} | {1000 * seconds / pages:.0f} | {megabytes:.0f} |")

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
        asyncio.run(main())
    else:
        print("The PDF benchmark needs Linux, for /proc, and the papers in ../shared/data.")

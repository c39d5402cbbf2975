"""`view_page`: a page of a PDF as an image, for its figures, or because it is a scan."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from agent.errors import ToolError
from agent.history.blobs import Blob, Image
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.processes.pool import run_in_child
from agent.reading.kinds import SUFFIXES, suffix
from agent.text.addresses import same_source
from agent.tools.base import Findings, Tool, Traits
from agent.tools.fetch.fetch_page import address_of

Original = Callable[[str], Awaitable[tuple[Source, bytes] | None]]  # of the user's document of that name
# The halves overlap, so that a line which the middle cuts is whole in one of them.
_SIDES = {"left": (0, 0.55), "right": (0.45, 1), "top": (0, 0.55), "bottom": (0.45, 1), "": (0, 1)}
_SECONDS = 60


class _Pdf(NamedTuple):
    source: Source
    data: bytes
    new: Blob | None = None  # if this call fetched it


class ViewPage:
    schema = ToolSchema(
        "view_page",
        "See a PDF's page, for figures and scans",
        {
            "type": "object",
            "properties": {
                "source": {"type": "string"},
                "page": {"type": "integer"},
                "region": {"type": "string", "description": "Enlarge, like top-left"},
            },
            "required": ["source", "page"],
        },
    )
    traits = Traits(is_safe_to_repeat=True, shows_images=True)

    def __init__(
        self, log: Log, read_blob: Callable[[Blob], Awaitable[bytes]], original: Original, fetch: Tool | None
    ) -> None:
        self._log, self._read_blob, self._original, self._fetch = log, read_blob, original, fetch

    async def run(self, arguments: Json) -> Findings:
        name, page = arguments["source"].strip(), arguments["page"]
        region, box = _region(arguments.get("region") or "")
        results = self._results(name)
        if picture := next((each for each in results if each.images and not each.images[0].page), None):
            return Findings(picture.text, picture.sources, images=picture.images)
        if isinstance(pdf := await self._find(name, results), Findings):
            return pdf
        try:
            image, pages = await run_in_child(partial(_draw, pdf.data, page, box), seconds=_SECONDS)
        except (ToolError, TimeoutError) as error:
            raise ToolError(
                f"Cannot show {pdf.source.url}. {str(error) or 'Drawing it took too long.'}"
            ) from error
        text = f"{pdf.source.url}: page {page} of {pages}{f', {region}' if region else ''}, as an image."
        return Findings(text, (pdf.source,), images=(image,), file=pdf.new)

    def _results(self, name: str) -> list[Result]:
        """Those that read it, newest first. An id stands for the one source that its result read."""
        if (named := self._log.result(name.lower())) and (read := [s for s in named.sources if s.read]):
            if named.quotes is not None and len(read) > 1:
                raise ToolError(
                    f"{name} quotes several documents. Name one: {', '.join(s.url for s in read)}."
                )
            name = read[0].url
        key, turns = same_source(name), self._log.turns
        kept = [
            (same_source(source.url), each.result)
            for each in reversed(self._log.evidence)
            if "drop" not in (each.steering, turns[each.turn - 1].steering)
            for source in each.result.sources
            if source.read
        ]
        exact = [result for own, result in kept if own == key]
        return exact or [result for own, result in kept if own.endswith(f"/{key}")]

    async def _find(self, name: str, results: list[Result]) -> _Pdf | Findings:
        """The PDF, or else the picture that is at that address."""
        if kept := next((each for each in results if each.file and each.sources[0].pages), None):
            assert kept.file
            return _Pdf(kept.sources[0], await self._read_blob(kept.file))
        if named := self._log.result(name.lower()):
            if not results:
                raise ToolError(f"{name} holds no document that can be shown.")
            name = next(source.url for source in named.sources if source.read)
        if own := await self._original(name):
            return _Pdf(*own)
        is_file_or_number = "/" not in name and (suffix(name) in SUFFIXES or re.fullmatch(r"\d{1,3}", name))
        is_address = address_of(name) and not is_file_or_number
        if self._fetch is None or not is_address or (results and not results[0].sources[0].pages):
            known = (
                "is not a PDF, or its file was not kept" if results else "is no document, address or result"
            )
            raise ToolError(f"{name[:200]} {known}.")
        found = await self._fetch.run({"url": name})
        if found.images:
            return found
        if not (found.file and found.file.unstored):
            raise ToolError(f"{name} is not a PDF, so it has no pages to show. fetch_page reads it.")
        return _Pdf(found.sources[0], found.file.unstored, found.file)


def _region(asked: str) -> tuple[str, tuple[float, float, float, float]]:
    words = set(re.findall("[a-z]+", asked.lower().replace("upper", "top").replace("lower", "bottom")))
    words -= {"half", "quarter", "full", "whole", "all", "page", "none"}
    down, across = ("".join(words & set(sides)) for sides in (("top", "bottom"), ("left", "right")))
    if words - {down, across}:
        raise ToolError("A region is top, bottom, left or right, or two of them, such as top-left.")
    (top, bottom), (left, right) = _SIDES[down], _SIDES[across]
    return "-".join(filter(None, (down, across))), (left, top, right, bottom)


def _draw(data: bytes, page: int, box: tuple[float, float, float, float]) -> tuple[Image, int]:
    from agent.reading.pictures import draw_page  # only the child loads its libraries

    return draw_page(data, page, box)

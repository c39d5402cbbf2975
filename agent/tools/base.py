"""What the loop needs from a tool."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from agent.history.blobs import Blob, Image
from agent.history.entries import PageStarts, Quote, Result
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.reading.document import Document
from agent.retrieval.quoting import Quoting


@dataclass(frozen=True, slots=True)
class Findings:
    """What a tool found. It becomes a `Result`, whose fields these are."""

    text: str
    sources: tuple[Source, ...] = ()
    is_wanted_whole: bool = False  # the model asked for all of it, so it gets no excerpt
    is_evidence: bool = True  # not so if it only repeats other results, or describes tools
    is_repeat: bool = False
    quotes: tuple[Quote, ...] | None = None
    pages: PageStarts = ()
    images: tuple[Image, ...] = ()
    file: Blob | None = None


def quoted(quoting: Quoting, sources: Iterable[Source] = (), *, is_whole: bool = False) -> Findings:
    return Findings(quoting.text, tuple(sources), is_whole, quotes=quoting.quotes, pages=quoting.pages)


def whole(document: Document, header: Mapping[str, object], addresses: Iterable[str]) -> Findings:
    """An excerpt may leave out the byline, and a model that lacks it invents one for its references."""
    sources = tuple(map(document.source, addresses))
    if document.picture:
        return Findings(f"{sources[0].url}: {document.text}", sources, images=(document.picture,))
    head = "\n".join(f"{label}: {value}" for label, value in header.items() if value) + "\n\n"
    pages = tuple((len(head) + start, page) for start, page in document.page_starts)
    return Findings(head + document.text, sources, pages=pages)


@dataclass(frozen=True, slots=True)
class Traits:
    """What a tool is. Nothing else tells tools apart by their names."""

    advice: str = ""  # its line of the instructions
    reach: str = ""  # what it lets Satchel read, for the first screen
    warning: str = ""  # what the user should know of it, once in each conversation
    is_safe_to_repeat: bool = False  # it only reads, so an interrupted call can be made again unasked
    shows_images: bool = False  # so it is not offered to a model that takes none
    gives_links: bool = False  # the addresses in its results are not of the model's making
    is_shared: bool = False  # what one worker has got is not got again for another
    view_arguments: tuple[str, ...] = ()  # they change how much of a result is shown, and not what is got
    is_needed: Callable[[Sequence[Result]], bool] | None = None  # given the files about to be attached


class Tool(Protocol):
    @property
    def schema(self) -> ToolSchema: ...

    @property
    def traits(self) -> Traits: ...

    async def run(self, arguments: Json) -> Findings:
        """Gets arguments already checked against the schema. Stops when cancelled; never blocks the loop."""

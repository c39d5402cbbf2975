"""Names the user's documents to the model, and finds them by what their records say."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from agent.history.records import Record
from agent.history.sources import Source
from agent.sources.cautions import gravest
from agent.text.passages import last_break
from agent.text.terms import split_words

_TITLE = 110  # characters
_OVERVIEW = 1_200  # characters, which go with every request
_YEAR = re.compile(r"(19|20)\d\d")
_YEARS = re.compile(r"\b((?:1[5-9]|20)\d\d)(?: ?(?:[-–]|to) ?(\d{4}))?\b")
_FILLER_WORDS = (
    "a and al all author authors by documents et from in list of papers paper published s the written year"
)
_FILLERS = frozenset(_FILLER_WORDS.split())


def about(source: Source) -> str:
    """What a heading or a list says of a document, after its name."""
    record = source.record
    if source.behind is not None:
        cite = f": cite {', '.join(source.behind)}" if source.behind else ", and none of its own is kept"
        seen = f"; it read page {', '.join(map(str, source.viewed))} as an image" if source.viewed else ""
        return f"{_title(source)}; a model's earlier answer, not a source{cite}{seen}"
    names = [each.cited_as for each in record.authors]
    credit = f"{names[0]} et al." if names[2:] else " and ".join(names)
    is_scan = source.pages and source.scanned_pages == source.pages
    facts = [
        _title(source),
        f"{credit} {record.year or ''}".strip(),
        "no file: title and abstract only" if source.version == "abstract" else "",
        "a scan, with no text to search" if is_scan else "",
        gravest(record),
    ]
    return ", ".join(filter(None, facts))


def describe_document(source: Source) -> str:
    facts = filter(None, [about(source), source.pages and f"{source.pages} pages"])
    return f"{source.url} ({', '.join(map(str, facts))})".removesuffix(" ()")


def overview_of(sources: Sequence[Source]) -> str:
    """The documents with their titles if they are few, or else some names."""
    ordered = sorted(sources, key=lambda source: source.url)
    line = "; ".join(map(describe_document, ordered[:_OVERVIEW]))
    if len(line) > _OVERVIEW:
        line = "; ".join(source.url for source in ordered)
    if len(line) > _OVERVIEW:
        line = f"{line[: _OVERVIEW // 2].rpartition('; ')[0]}; and more, {len(sources):,} in all"
    return " ".join(line.split())


def by_record(query: str, sources: Iterable[Source]) -> list[Source]:
    """For a query that is only a citation key, or only authors, a year or a span of years."""
    words = _words(_YEARS.sub(" ", query)) - _FILLERS
    years = {
        year for first, last in _YEARS.findall(query) for year in range(int(first), int(last or first) + 1)
    }

    def fits(record: Record) -> bool:
        """A given name alone is not enough: Adam is also a method."""
        if years and record.year not in years:
            return False
        if words.isdisjoint(_words(" ".join(each.cited_as for each in record.authors))):
            return bool(years) and not words
        return words <= _words(" ".join(map(str, record.authors)))

    key = query.strip().removeprefix("@")
    return [each for each in sources if (key and key == each.record.key) or fits(each.record)]


def named_in(query: str, sources: Sequence[Source]) -> list[str]:
    """Those that the query names: by an author, in the year if it gives one; or by title or file name."""
    words = _words(query)
    capitalised = _words(" ".join(re.findall(r"\b(?=\w)[^\Wa-z\d]\w+", query))) - _FILLERS
    years = set(filter(_YEAR.fullmatch, words))

    def is_named(source: Source) -> bool:
        record = source.record
        is_of_that_year = not years or str(record.year) in years
        families = _words(" ".join(each.family.rpartition(" ")[2] for each in record.authors))
        labels = _words(source.title), _words(source.url.rpartition("/")[2].rpartition(".")[0])
        is_labelled = any(each and (words <= each or (len(each) > 2 and each <= words)) for each in labels)
        return is_labelled or (is_of_that_year and not families.isdisjoint(words if years else capitalised))

    named = (source for source in sources if words and is_named(source))
    return list(dict.fromkeys(source.url for source in (*by_record(query, sources), *named)))


@lru_cache(maxsize=65_536)
def _words(text: str) -> frozenset[str]:
    return frozenset(map(sys.intern, chain(*split_words(text))))


def _title(source: Source) -> str:
    title = "" if source.url.endswith(source.title) else " ".join(source.title.split())
    return title if len(title) <= _TITLE else f"{title[: last_break(title, _TITLE // 2, _TITLE)].rstrip()}…"

"""Whether a page, or an entry in a list of references, is the work that a catalogue's record describes."""

import re

from agent.history.records import Record
from agent.text.addresses import citables
from agent.text.terms import pairs, split_words

RETRACTED = re.compile(
    r"\W*(retracted|withdrawn)( article| chapter)?\s*[:\]]\s*", re.I
)  # as a title may begin
_FRONT = 3_000  # characters in which a paper prints its title
_ROOT = 5
_LEAST_TITLE = 3  # telling words, without which an entry gives no title
_NO_TITLE = "abstr corre retra avail acces onlin prepr journ volum pages only from with that this"


def is_about(record: Record, title: str, text: str) -> bool:
    """A page's own DOI may be mistaken: it can be that of a work which the page discusses."""
    own = _roots(_main_title(record))
    return len(own & _roots(f"{title} {text[:_FRONT]}")) >= 0.8 * len(own)


def names_another(entry: str, record: Record) -> bool:
    """Only where the entry has a title. One that has the right first author may just describe the work."""
    for span in reversed(list(citables(entry))):
        entry = f"{entry[: span.start]} {entry[span.end :]}"
    said, title = _roots(entry), _roots(record.title)
    credits = _roots(" ".join((*map(str, record.authors), record.container, record.publisher, _NO_TITLE)))
    rest = {word for word in said - title if not any(each.startswith(word) for each in credits)}
    if not title or len(rest) < _LEAST_TITLE:
        return False
    has_author = bool(record.authors and _roots(record.authors[0].cited_as, 2) & _roots(entry, 2))
    main = _roots(_main_title(record)) or title
    return max(len(said & each) / len(each) for each in (title, main)) < (0.2 if has_author else 0.5)


def _main_title(record: Record) -> str:
    label = RETRACTED.match(record.title)
    return record.title[label.end() if label else 0 :].partition(": ")[0]


def _roots(text: str, shortest: int = 4) -> set[str]:
    words, runs = split_words(re.sub(r"\d+", " ", text))
    return {word[:_ROOT] for word in words if len(word) >= shortest} | {
        each for run in runs for each in pairs(run)
    }

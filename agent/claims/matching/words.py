"""The words of a claim that carry its substance, and the keys by which a source's are matched."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from snowballstemmer import stemmer

from agent.text.passages import Span
from agent.text.terms import UNSPACED, pairs, split_words

_WORD = re.compile(rf"(?P<run>[{UNSPACED}]+)|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0dff])+")
# Grammar, and the words in which an answer reports what a source says.
_EMPTY = """
a about above according across additionally after again against all along already also although am among an
and another any approximately are around article as at author authors be because been before being below
between both but by called can concluded concludes could currently describe described describes did do does
doing done during each eg either et al etc even ever every finally finds following for found from further
furthermore get had has have having he her here hers herself him himself his how however i ie if in include
included includes including indeed instead into is it its itself just known later like made make makes many
may me meanwhile might moreover most much must my namely nearly note noted notes now of off on once one onto
or other others our out over overall own paper per rather report reported reports researchers respectively
roughly s said same say says see several she should show showed shown shows since so some source
specifically state stated states still study such than that the their them themselves then there therefore
these they this those though through thus to too under until up upon us use used uses using very via was we
were what when where whereas whether which while who whom whose why will with within would writes wrote yet
you your means example instance fact contrast well due studies research results actually notably addition able
no not never nor neither none without cannot t don doesn didn isn wasn aren weren hasn haven
der die das den dem des ein eine einer einem einen eines und oder ist sind war waren wird werden wurde wurden
hat haben hatte von vom zu zum zur mit im bei auf aus für sich dass als auch nach laut es sie er
nicht kein keine
le la les un une du de et ou est sont été dans par pour sur avec que qui au aux ce cette il elle selon ne pas
el los las una del y son fue en por para con se su sus según lo
и в на с по что как из для это был была были не
في من على إلى أن عن التي الذي
"""
_IGNORED = frozenset(split_words(_EMPTY)[0])
_OPENS_SENTENCE = re.compile(r"[.!?:|\"“]\W*$")
_DOTTED = re.compile(r"\b(?:[A-Z]\.)+[A-Z]\b\.?")
_MONTHS = "january february march april june july august september october november december"
_SPELLED_OUT = {month[:3]: month for month in _MONTHS.split()} | {"sept": "september"}
_AMERICAN = {"our": "or", "is": "iz", "ys": "yz", "tre": "ter", "ae": "e", "oe": "e"}
_BRITISH = re.compile(r"(?<=...)(?:our|[iy]s(?=e[sd]?$|ing$|ation)|tre(?=s?$))|[ao]e(?=[dm]..)")
_LONG_NAME = re.compile(r"\b(?!The )[A-Z][a-z]+(?: (?:of |for |and )?[A-Z][a-z]+)+")
_NAME_INSIDE = re.compile(r"[A-Z\d]")


class Word(NamedTuple):
    span: Span
    key: str
    is_name: bool
    is_telling: bool = True  # not mere grammar


def words(claim: str) -> list[Word]:
    """Numbers are left out: they are compared by value. A script without spaces gives pairs of characters."""
    return [word for word in every_word(claim) if word.is_telling]


def every_word(text: str) -> list[Word]:
    """Grammar included."""
    return list(_words(text))


def keys(text: str) -> Iterator[str]:
    spaced, runs = split_words(_undotted(text))
    yield from map(stem, spaced)
    yield from (pair for run in runs for pair in pairs(run))


def initials(text: str) -> Iterator[str]:
    """The keys by which a claim may shorten the text's names: US for United States."""
    return (stem("".join(re.findall(r"\b[A-Z]", name)).lower()) for name in _LONG_NAME.findall(text))


def _undotted(text: str) -> str:
    """U.S. as US, and of the same length."""
    return _DOTTED.sub(lambda found: found[0].replace(".", "").ljust(len(found[0])), text)


def _words(claim: str) -> Iterator[Word]:
    for found in _WORD.finditer(_undotted(claim)):
        start, written = found.start(), found[0]
        if found["run"]:
            for at, key in enumerate(keys(written), start):
                yield Word(Span(at, min(at + 2, found.end())), key, False)
        elif not written[0].isdecimal():
            opens = _OPENS_SENTENCE.search(claim[max(start - 6, 0) : start] if start else ".")
            is_name = (written[0].isupper() and not opens) or bool(_NAME_INSIDE.search(written, 1))
            for word in split_words(written)[0]:
                is_telling = word not in _IGNORED or (
                    is_name and (written.isupper() or len(written) > 4) and len(written) > 1
                )
                yield Word(Span(*found.span()), stem(word), is_name, is_telling)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Of a word as `split_words` gives it. The script chooses the stemmer; a stemmer is not thread-safe."""
    language = "russian" if "а" <= word[0] <= "я" else "arabic" if "ء" <= word[0] <= "ي" else "english"
    word = _BRITISH.sub(lambda found: _AMERICAN[found[0]], _SPELLED_OUT.get(word, word))
    return str(stemmer(language).stemWord(word))

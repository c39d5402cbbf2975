"""Turns text in any language into search terms, with no dictionary and no language detection.

A word is found by itself, by its first letters (inflection) and by its last letters (compounds). A script
without spaces is found by pairs of characters. Indexes store these terms, so a change here makes what is
already stored harder to find.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise
from operator import add

_HAN = "\u3400-\u9fff\U00020000-\U0003134f"
# Thai, Lao, Tibetan, Myanmar, Khmer and kana; and Hangul, whose particles are joined to their words.
UNSPACED = f"{_HAN}\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc\uac00-\ud7a3"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs
_WORD = re.compile(rf"[{_INDIC}]{{1,40}}|[^\W_{UNSPACED}{_INDIC}]{{1,40}}")
_ASCII_WORD = re.compile(r"[a-z0-9]{1,40}")
_RUN = re.compile(f"[{UNSPACED}]+")
_IDEOGRAPH = re.compile(f"[{_HAN}]")
# Accents, Hebrew and Arabic vowel marks, and invisible hyphens and joiners.
_OPTIONAL = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200d]")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_VARIANTS = str.maketrans("ىیةکıłøđ", "ييهكilod")
_ENDING = re.compile(r"(?<=...)(?:ing|ie[sd]|e[dnrs]|[aeioy]s?|(?<!s)s|[аеиоуыья][вмхиюя]?)$")
_ARABIC_AFFIX = re.compile(r"^(?:[وف]?[بك]?ال|و?لل|و(?=...))(?=..)|(?<=...)(?:ها|ان|ات|ون|ين|يه|ه|ي|ا)$")
_ROOT = 5
_MOST_QUERY_TERMS = 120
# Common in questions and rare in articles, so that rarity alone would take them for the subject.
_ASKING = """
    a about an and are as at be by can could did do does for from had has have how i in is it its many me much
    of on or please s tell that the this to was were what when where which who whom whose why with would you
    wann warum welche welchem welchen welcher welches wer wie viele wo der das den und ist von
    comment combien pourquoi quand que quel quelle quelles quels qui cual cuales cuando cuantos como donde
    quien
    как какая какие каков какой когда кто почему сколько что где ما ماذا متي اين كم كيف لماذا هل هو هي من في
    什 么 什么 哪 谁 多少 吗 何
"""
_IGNORED = frozenset(_ASKING.split())


def terms(text: str) -> list[str]:
    """Every term of a text, with repeats, in no particular order."""
    words, runs = split_words(text)
    return [*chain.from_iterable(map(_word_terms, words)), *chain.from_iterable(map(_run_terms, runs))]


def query_terms(query: str) -> list[str]:
    """The distinct terms worth searching for. Of a pasted wall of text, those at its two ends."""
    words, runs = split_words(query if len(query) < 4000 else f"{query[:2000]} {query[-2000:]}")
    telling = [word for word in words if word not in _IGNORED]
    found = [term for run in runs for term in _run_terms(run) if term not in _IGNORED]
    found += chain.from_iterable(map(_word_terms, telling if telling or found else words))
    distinct, half = (
        list(dict.fromkeys(found or chain.from_iterable(map(_run_terms, runs)))),
        _MOST_QUERY_TERMS // 2,
    )
    return distinct if len(distinct) <= _MOST_QUERY_TERMS else distinct[:half] + distinct[-half:]


def share_of_words(query: str, text: str) -> float:
    """How much of a query the text holds, in any inflection. Eight words count as all of a longer query."""
    words, runs = split_words(query)
    wanted = [_word_terms(word) for word in dict.fromkeys(words) if word not in _IGNORED]
    wanted += [(pair,) for run in runs for pair in pairs(run)]
    held = set(terms(text))
    found = sum(each[0] in held or held.issuperset(each[1:] or each) for each in wanted)
    return found / min(len(wanted), 8) if wanted else 1


def split_words(text: str) -> tuple[list[str], list[str]]:
    """The words, and the runs of scripts without spaces, free of letter case and accents."""
    text = _THOUSANDS.sub("", text)
    if text.isascii():
        return _ASCII_WORD.findall(text.lower()), []
    text = unicodedata.normalize("NFC", _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return list(map(_respelled, _WORD.findall(text))), _RUN.findall(text)


def word_pairs(text: str) -> set[tuple[str, str]]:
    """The beginnings of neighbouring words."""
    return set(pairwise(word[:_ROOT] for word in split_words(text)[0]))


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:])) or [run]


def _run_terms(run: str) -> list[str]:
    return pairs(run) + _IDEOGRAPH.findall(run) if len(run) > 1 else [run]


@lru_cache(maxsize=50_000)
def _respelled(word: str) -> str:
    return "".join(str(int(digit)) for digit in word) if word.isdecimal() else word.translate(_VARIANTS)


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if word.isdecimal() or word in _IGNORED:
        return (word,)
    if "\u0590" <= word[0] <= "\u06ff":  # Hebrew and Arabic inflect at both ends, around three letters
        stem = _ARABIC_AFFIX.sub("", word)
        return tuple(dict.fromkeys((word, stem, *(stem[at : at + 3] for at in range(len(stem) - 2)))))
    stem = _ENDING.sub("", word)
    return tuple(dict.fromkeys((word, stem[:_ROOT], stem[-_ROOT:])))

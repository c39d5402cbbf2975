"""Checks which addresses, identifiers and figures survived a fold, and appends those that did not."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from agent.claims.answer.literals import figures
from agent.claims.answer.masks import blank
from agent.history.entries import Fact, Summary
from agent.history.turns import Turn
from agent.sources.origin import sources
from agent.sources.places import quotes_others
from agent.text.addresses import addresses, identifiers, is_web, same_source
from agent.text.passages import Span, sentence_around
from agent.text.tokens import count

_HEADINGS = {"url": "Sources:", "identifier": "Identifiers:", "figure": "Figures:"}
_OPENING = "[Carried over by Satchel]"
_BULLET = "• "
_BEFORE, _AFTER = 45, 30  # characters of context
_TITLE = 60
_MARKUP = re.compile(r"\]\([^)\s]*\)?|\[\^?\d+\]|[*`\[\]]")
_ORIGIN = re.compile(r"\(r\d+\)$")
_DOUBTS = {"never_retrieved": "never retrieved", "seen": "not read", "not_found": "{} not in the sources"}
# Most lines of an appendix pass from fold to fold unchanged, and a replay makes many folds.
_remembered = lru_cache(maxsize=2_048)
_line_tokens = _remembered(count)


def carry(
    draft: str, turns: Sequence[Turn], previous: Summary | None, limit: int
) -> tuple[str, tuple[Fact, ...]]:
    """The draft with an appendix of at most `limit` tokens, and each fact's fate, oldest first."""
    draft = prose(draft)
    facts: dict[str, Fact] = {}
    for fact in (*_inherited(previous), *(fact for turn in turns for fact in _of_turn(turn))):
        before = facts.pop(key := _key(fact), None)  # mentioned again, it is as young as its last mention
        facts[key] = replace(fact, is_used=True) if before and before.is_used else fact
    in_draft = _Contents(draft)
    missing = [fact for fact in facts.values() if fact not in in_draft]
    # A source that survived is listed too, if there is room, so that its result id is at hand.
    survivors = [fact for fact in facts.values() if fact.kind == "url" and fact in in_draft]
    appendix = _appendix([*reversed(_shortened(missing, limit)), *reversed(survivors)], limit)
    in_appendix = _Contents(appendix)
    audit = tuple(
        replace(fact, fate="kept" if fact in in_draft else "restored" if fact in in_appendix else "lost")
        for fact in facts.values()
    )
    return f"{draft}\n\n{appendix}".strip(), audit


def prose(summary_text: str) -> str:
    """A summary without its appendix. Lines that the user wrote in or below the appendix stay."""
    before, _, appendix = summary_text.partition(_OPENING)
    ours = (_OPENING, *_HEADINGS.values())
    notes = [line for line in appendix.splitlines() if not line.startswith(_BULLET) and line not in ours]
    return "\n".join((before.rstrip(), *notes)).strip()


def as_markdown(summary_text: str) -> str:
    """For the user to read: the appendix becomes lists under headings."""
    before, opening, appendix = summary_text.partition(_OPENING)
    lines = (
        f"\n{line}\n" if line in _HEADINGS.values() else line.replace(_BULLET, "- ", 1)
        for line in appendix.splitlines()
    )
    return before + (f"## {opening[1:-1]}" if opening else "") + "\n".join(lines)


class _Contents:
    """The facts that a text holds, however it spells them."""

    def __init__(self, text: str) -> None:
        self._text = text.lower()
        self._keys = {key for line in text.splitlines() for key in _keys_in(line)}

    def __contains__(self, fact: Fact) -> bool:
        if fact.kind == "figure" or is_web(fact.text):
            return _key(fact) in self._keys
        return _key(fact) in self._keys or bool(
            re.search(rf"{re.escape(fact.text.lower())}(?!\d)", self._text)
        )


@_remembered
def _keys_in(line: str) -> tuple[str, ...]:
    links = (same_source(span.of(line)) for span in addresses(line))
    return (*links, *_figure_keys(line.replace("`", " ")))


@_remembered
def _figure_keys(text: str) -> tuple[str, ...]:
    return tuple(figure.key for figure in figures(text))


@_remembered
def _key(fact: Fact) -> str:
    if fact.kind == "figure":
        return next(iter(_figure_keys(fact.text)), fact.text)
    return same_source(fact.text) if fact.kind == "url" else fact.text.lower()


def _shortened(facts: list[Fact], limit: int) -> list[Fact]:
    """Before any fact is lost, the oldest figures give up their words, which recall can find again."""
    for eighths in range(9):
        old = len(facts) * eighths // 8
        shortened = _grouped(facts[:old]) + facts[old:]
        if (
            sum(_line_tokens(line) + 1 for line in {_OPENING, *_HEADINGS.values(), *map(_line, shortened)})
            <= limit
        ):
            break
    return shortened


def _grouped(facts: list[Fact]) -> list[Fact]:
    """The figures of each result share one line, such as "41.5%; 1,250 (r3)". One in doubt keeps its own."""
    origins = [_ORIGIN.search(fact.context) if fact.kind == "figure" else None for fact in facts]
    groups: dict[str, list[str]] = {}
    for fact, origin in zip(facts, origins, strict=True):
        if origin:
            groups.setdefault(origin[0], []).append(fact.text)
    return [
        replace(fact, context=f"{'; '.join(groups[origin[0]])} {origin[0]}") if origin else fact
        for fact, origin in zip(facts, origins, strict=True)
    ]


def _appendix(candidates: list[Fact], limit: int) -> str:
    """As many of the candidates as fit, taken in order."""
    chosen: list[Fact] = []
    covered: set[str] = set()
    room = limit - count(_OPENING)
    for fact in candidates:
        if _key(fact) in covered:
            continue
        heading = 0 if any(each.kind == fact.kind for each in chosen) else count(_HEADINGS[fact.kind])
        room -= heading + _line_tokens(_line(fact)) + 1
        if room < 0:
            break
        chosen.append(fact)
        if fact.kind == "figure":
            covered |= set(_figure_keys(fact.context))
    while count(appendix := _render(chosen)) > limit and chosen:
        chosen.pop()
    return appendix


def _render(newest_first: list[Fact]) -> str:
    lines = []
    for kind, heading in _HEADINGS.items():
        if section := [_line(fact) for fact in reversed(newest_first) if fact.kind == kind]:
            lines += [heading, *section]
    return "\n".join((_OPENING, *lines)) if lines else ""


def _line(fact: Fact) -> str:
    return _BULLET + (fact.context if fact.text in fact.context else f"{fact.text} {fact.context}".strip())


def _inherited(previous: Summary | None) -> list[Fact]:
    """Only what the text still holds: the rest was lost earlier, or the user deleted it."""
    if previous is None:
        return []
    written = {_key(fact): fact for fact in _of_text(prose(previous.text))}
    kind = ""
    for line in previous.text.partition(_OPENING)[2].splitlines():
        kind = next((name for name, heading in _HEADINGS.items() if line == heading), kind)
        if line.startswith(_BULLET):
            written |= {_key(fact): fact for fact in _of_line(line.removeprefix(_BULLET), kind)}
    held = _Contents(previous.text)
    audited = []
    for fact in previous.audit:
        current = written.pop(_key(fact), None)
        if current and current.context:  # as it reads now, since the user may have edited the words around it
            audited.append(replace(current, is_used=fact.is_used))
        elif fact in held:
            audited.append(fact)
    return audited + list(written.values())


@_remembered
def _of_line(line: str, kind: str) -> tuple[Fact, ...]:
    """A line of an appendix is its own context, so it passes from fold to fold unchanged."""
    facts = [fact for fact in _of_text(line) if kind != "url" or fact.kind == "url"]
    if kind == "url" and not facts:  # a document's path
        facts = [Fact("url", line.rpartition(" (")[0] or line, "kept")]
    return tuple(replace(fact, context=line) for fact in facts)


def _of_turn(turn: Turn) -> Iterator[Fact]:
    if turn.steering == "drop":
        return
    checked = {citation.text: citation for citation in (turn.end.citations if turn.end else ())}
    cited = {each.source.url for each in (turn.end.references if turn.end else ()) if each.source}
    read = [
        replace(_source(source.url, outcome.result.id, source.title), is_used=source.url in cited)
        for outcome in turn.outcomes
        if outcome.steering != "drop"
        for source in sources(outcome.result)
        if source.read and (source.url in cited or not quotes_others(outcome.result))  # not a mere hit
    ]
    yield from (fact for fact in _of_text(turn.question.text[:20_000]) if fact.kind != "figure")
    for fact in _of_text(turn.answer):
        if citation := checked.get(fact.text):
            doubt = _DOUBTS.get(citation.status, "").format(fact.text)
            note = ", ".join(filter(None, (citation.result_id, doubt)))
            yield replace(fact, context=f"{fact.context} ({note})".strip() if note else fact.context)
        else:
            yield fact
    yield from read


def _source(url: str, result_id: str, title: str) -> Fact:
    """A path is its own title."""
    title = textwrap.shorten(title, _TITLE, placeholder="…") if is_web(url) else ""
    return Fact("url", url, "kept", f"({result_id}) {title}".strip())


def _of_text(text: str) -> list[Fact]:
    links = list(addresses(text))
    rest = blank(text, links)
    return [
        *(Fact("figure", each.text, "kept", _context(rest, each.span)) for each in figures(text)),
        *(Fact("identifier", span.of(text), "kept", _context(rest, span)) for span in identifiers(rest)),
        *(Fact("url", span.of(text), "kept") for span in links),
    ]


def _context(text: str, span: Span) -> str:
    """A few words on each side, within the sentence. No word or number is cut in two."""
    sentence = sentence_around(text, span)
    before, after = text[sentence.start : span.start], text[span.end : sentence.end]
    before, after = (re.sub(r"\s+", " ", _MARKUP.sub("", side)) for side in (before, after))
    if len(before) > _BEFORE:
        before = re.sub(r"^[!-~À-ӿ]*", "", before[-_BEFORE:])
    if len(after) > _AFTER:
        after = re.sub(r"[!-~À-ӿ]*$", "", after[:_AFTER])
    return f"{before.lstrip('-•#> ')}{span.of(text)}{after}".strip(" (")

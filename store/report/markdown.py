"""The Markdown exports: a whole conversation turn by turn, or a report with one bibliography."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from agent.claims.annotation import Marker
from agent.claims.legend import CAVEAT
from agent.claims.marking import tally
from agent.history.log import Log
from agent.history.sources import Source
from agent.sources.works import works
from agent.text.addresses import is_web
from agent.text.markdown import fill_pins, parser
from store.report.bibliography import Entry, appeared_in, credit, doi_address
from store.report.circumstances import WORKINGS, ending, from_user, workings
from store.report.contents import STRAYS, Answer, Report, alone, byline
from store.report.inert import inert, literal


def conversation(log: Log, title: str, created: float) -> str:
    blocks = [f"# {literal(title)}", literal(byline(log, log.turns, created))]
    for turn in log.turns:
        answer, entries = alone(log, turn)
        blocks += f"## {turn.number}. {literal(answer.heading)}", *_body(answer, answer.heading, 3)
        if entries:
            blocks += "### References", _references(entries)
        elif read := [work for work in works(each.result for each in turn.outcomes) if work.source.read]:
            blocks += "### Read, but not cited", "\n".join(f"- {_named(work.source)}" for work in read)
        blocks += _checks([answer], "###")
    return "\n\n".join(blocks) + "\n"


def report(contents: Report) -> str:
    blocks = [f"# {literal(contents.title)}", literal(contents.byline)]
    blocks += [f"**{literal(contents.warning)}**"] if contents.warning else []
    for answer in contents.answers:
        if len(contents.answers) == 1:
            blocks += _body(answer, contents.title, 2)
        else:
            blocks += f"## {literal(answer.heading)}", *_body(answer, answer.heading, 3)
    if contents.bibliography:
        blocks += "## References", _references(contents.bibliography)
    return "\n\n".join([*blocks, *_checks(contents.answers, "##")]) + "\n"


def _body(answer: Answer, heading: str, top_level: int) -> Iterator[str]:
    if (question := answer.turn.question.text.strip()) != heading:
        yield "\n".join(f"> {literal(line)}  " for line in question.splitlines())
    yield from (f"> **{label}:** {literal(text)}" for label, text in from_user(answer.turn))
    text = fill_pins(answer.text, [*map(_marker, answer.markers)]).strip("\n").rstrip()
    yield inert(_demoted(text, top_level)) or "*No answer.*"
    if note := ending(answer.turn):
        yield f"*{note}*"
    if answer.left_open:
        yield from ("**Left open**", "\n".join(f"- {literal(line)}" for line in answer.left_open))
    if remarks := [f"- {literal(f'{label}: {text}')}" for label, text in workings(answer.turn)]:
        yield from (f"{'#' * top_level} {WORKINGS}", "\n".join(remarks))


def _demoted(markdown: str, top_level: int) -> str:
    """With no heading above `top_level`, so that an answer's headings stay under the report's."""
    levels = {
        token.map[0]: len(token.markup)
        for token in parser().parse(markdown)
        if token.type == "heading_open" and token.map and token.markup[0] == "#"
    }
    shift, lines = top_level - min([top_level, *levels.values()]), re.split(r"\r\n?|\n", markdown)
    for number, level in levels.items():
        lines[number] = lines[number].replace("#" * level, "#" * min(level + shift, 6), 1)
    return "\n".join(lines)


def _marker(marker: Marker) -> str:
    """A number straight after a bare address would become part of it."""
    return f" {marker.text}" if marker.text and marker.link.startswith(("http", "www")) else marker.text


def _references(entries: list[Entry]) -> str:
    """A viewer numbers an ordered list itself, so that form is kept for numbers that count up from 1."""
    counts_up = all(entry.number == str(number) for number, entry in enumerate(entries, 1))
    return "\n".join(
        f"{f'{entry.number}.' if counts_up else f'- [{literal(entry.number)}]'} "
        f"{_named(entry.source) or 'Not listed in the answer'} — {entry.retrieval}"
        + "".join(f". **{literal(each.text)}**" for each in entry.cautions)
        for entry in entries
    )


def _named(source: Source) -> str:
    title = "" if source.title == source.url else source.title
    parts = (
        *map(literal, (credit(source), title, appeared_in(source))),
        _address(source.url),
        _address(doi_address(source)),
    )
    return ", ".join(filter(None, parts))


def _address(address: str) -> str:
    safe = "".join(
        quote(each) if each in "<>`" or each <= " " or each.isspace() else each for each in address
    )
    return f"<{safe}>" if is_web(address) else literal(address)


def _checks(answers: list[Answer], level: str) -> Iterator[str]:
    if claims := [claim for answer in answers for claim in answer.claims]:
        yield f"{level} Claims against their sources"
        yield f"{', '.join(tally(claims).values())}. {CAVEAT}"
    if doubts := [line for answer in answers for line in _doubts(answer)]:
        yield "\n".join(doubts)
    if strays := [each for answer in answers for each in answer.end.stray_citations]:
        yield from (f"{level} Not found in the retrieved sources", STRAYS)
        yield "\n".join(f"- {each.kind.capitalize()}: {literal(each.text)}" for each in strays)


def _doubts(answer: Answer) -> Iterator[str]:
    """Each claim that is not confirmed, the wrong ones first."""
    for each in sorted(answer.claims, key=lambda each: each.mark != "wrong"):
        if each.mark != "confirmed":
            numbers = ", ".join(dict.fromkeys(answer.entries[at].number for at in each.claim.references))
            why = literal(f"{each.reason} {each.opinion}".strip())
            yield f"- {literal(each.title)}: “{literal(each.claim.text)}” [{literal(numbers)}]. {why}"

"""What a report says, whichever form it is written in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from agent.claims.annotation import Marker, annotated, description
from agent.claims.checking import check
from agent.claims.cited_dois import cautions
from agent.claims.legend import retrieval
from agent.claims.marking import Marked, marked
from agent.evidence.tables import as_markdown
from agent.history.checks import Reference, TurnEnd
from agent.history.log import Log
from agent.history.server_calls import unwrapped
from agent.history.sources import Source
from agent.history.turns import Turn
from agent.research.status import open_tasks
from agent.sources import origin
from agent.sources.works import works
from agent.text.markdown import has_pins
from store.report.bibliography import Bibliography, Entry, keys

STRAYS = "These may be paraphrased, calculated or from elsewhere. Check them before relying on them."
_WARNINGS = {
    "retraction": "Retracted",
    "concern": "Under an expression of concern",
    "unregistered_doi": "Cited by a DOI that does not exist",
    "another_title": "Cited by another work's DOI",
}
_HEADING_LENGTH = 120
_OWN_TITLE = re.compile(r"\s*# +([^\n]+)\n")
_LOCATOR = r"(?:[^\W\d]+\.?|§) ?\d+(?: ?[-–] ?\d+)?"  # such as "pp. 3-5", whose numbers are no references
_NUMBERS = re.compile(rf"{_LOCATOR}|(\d{{1,4}})(?: ?[-–] ?(\d{{1,4}}))?")


@dataclass(frozen=True)
class Answer:
    turn: Turn
    end: TurnEnd
    text: str  # Markdown, with a pin for each marker
    markers: tuple[Marker, ...]  # in the bibliography's numbers
    entries: list[Entry]  # one for each of its references
    left_open: list[str]

    @cached_property
    def claims(self) -> list[Marked]:
        return marked(self.end, self.turn.verification)

    @property
    def heading(self) -> str:
        """The question, or its start."""
        question = self.turn.question.text.strip()
        start = question.partition("\n")[0][:_HEADING_LENGTH]
        return start if start == question else f"{start}…"


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    answers: list[Answer]
    bibliography: list[Entry]

    @property
    def warning(self) -> str:
        """For the top, since a tick beside a citation says nothing of the work that it cites."""
        found = [(entry.number, each.kind) for entry in self.bibliography for each in entry.cautions]
        numbers = {
            kind: dict.fromkeys(number for number, each in found if each == kind) for kind in _WARNINGS
        }
        return " ".join(f"{_WARNINGS[kind]}: [{', '.join(each)}]." for kind, each in numbers.items() if each)


def gather(log: Log, turns: Sequence[Turn], created: float, title: str = "") -> Report:
    """Without a title, it takes the one that a single answer opens with, or else the first question."""
    ends = [_checks(log, turn) for turn in turns]
    bibliography = Bibliography([each.label for each in ends[0].references] if len(ends) == 1 else None)
    answers = [_answer(log, turn, end, bibliography) for turn, end in zip(turns, ends, strict=True)]
    own = _OWN_TITLE.match(answers[0].text) if len(answers) == 1 else None
    if own and not has_pins(own[1]) and not title:
        title, answers = own[1].strip("*# "), [replace(answers[0], text=answers[0].text[own.end() :])]
    title = title or (answers[0].heading if answers else "")
    return Report(title, byline(log, turns, created), answers, bibliography.in_order)


def alone(log: Log, turn: Turn) -> tuple[Answer, list[Entry]]:
    """An answer with its own numbers, and its own list of references."""
    end = _checks(log, turn)
    bibliography = Bibliography([each.label for each in end.references])
    return _answer(log, turn, end, bibliography), bibliography.in_order


def byline(log: Log, turns: Sequence[Turn], created: float) -> str:
    """The day of the last question, and the models that answered."""
    numbers = {turn.number for turn in turns}
    records = [
        record
        for _, record in log.requests
        if record.purpose in ("answer", "table") and record.turn in numbers
    ]
    day = (turns and turns[-1].question.date) or f"{datetime.fromtimestamp(created):%Y-%m-%d}"
    return " · ".join(
        filter(None, [day, *(dict.fromkeys(each.model for each in records) or [log.choices.model])])
    )


def sources_of(log: Log, report: Report) -> list[Source]:
    """Those that it cites, then the others that its turns read."""
    numbers = {answer.turn.number for answer in report.answers}
    retrieved = works(outcome.result for outcome in log.evidence if outcome.turn in numbers)
    cited = [entry.source for entry in report.bibliography]
    # Not what was never retrieved, nor a query's rows or a tool's output, which have no address.
    findable = {
        source.url
        for outcome in log.evidence
        for source in origin.sources(outcome.result)
        if source.url != unwrapped(outcome.result.call).name
    }
    sources, known = [], set[str]()
    for source in (*cited, *(log.completed(work.source) for work in retrieved if work.source.read)):
        if source.url in findable and known.isdisjoint(keys(source)):
            sources.append(source)
            known.update(keys(source))
    return sources


def _checks(log: Log, turn: Turn) -> TurnEnd:
    """A turn that was stored without claims is checked now, against the results that it drew on."""
    if turn.table:
        rows = enumerate(turn.table.rows, 1)
        return TurnEnd(
            references=tuple(Reference(str(n), each.source.url, "read", "", each.source) for n, each in rows)
        )
    stored = turn.end or TurnEnd()
    if stored.claims or not stored.references or any(each.source for each in stored.references):
        return stored
    cited = (log.result(citation.result_id) for citation in stored.citations)
    results = filter(None, [*cited, *(outcome.result for outcome in turn.outcomes)])
    fresh = check(turn.answer, results, [turn.question.text])
    return fresh if fresh.references else stored


def _answer(log: Log, turn: Turn, end: TurnEnd, bibliography: Bibliography) -> Answer:
    entries = [
        bibliography.add(each, _source(log, each), retrieval(log, turn, each), cautions(log, each))
        for each in end.references
    ]
    if turn.table:
        for entry, row in zip(entries, turn.table.rows, strict=True):
            is_partial = any(cell.is_partial for cell in row.cells)
            entry.retrieval = (
                f"the model saw {'part' if is_partial else 'all'} of it" if row.cells else "not read"
            )
        return Answer(turn, end, as_markdown(turn.table), (), entries, [])
    text, markers = annotated(turn.answer, end)
    renumbered = (
        _renumbered(marker, [(end.references[at], entries[at]) for at in end.claims[marker.claim].references])
        for marker in markers
    )
    return Answer(turn, end, text, tuple(renumbered), entries, open_tasks(log, turn))


def _source(log: Log, reference: Reference) -> Source:
    if reference.source:
        return log.completed(reference.source)
    retrieved = works(filter(None, map(log.result, reference.result_ids)))
    unknown = Source(reference.address, description(reference), read=False)
    return next((work.source for work in retrieved if reference.address in work.addresses), unknown)


def _renumbered(marker: Marker, cited: list[tuple[Reference, Entry]]) -> Marker:
    if marker.link:
        linked = [entry.number for each, entry in cited if each.address and each.address in marker.link]
        return marker._replace(text=f"[{', '.join(dict.fromkeys(linked))}]") if linked else marker
    numbers = {each.label: entry.number for each, entry in cited}

    def renumber(found: re.Match[str]) -> str:
        labels = (
            [str(each) for each in range(int(found[1]), int(found[2] or found[1]) + 1)] if found[1] else []
        )
        new = [numbers.get(label, label) for label in labels]
        return found[0] if new == labels else ", ".join(new)

    return marker._replace(text=_NUMBERS.sub(renumber, marker.text))

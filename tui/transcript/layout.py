"""Which blocks a conversation is drawn with. Section n is turn n; section 0 is what came before the first."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from agent.history.checks import Citation, TurnEnd
from agent.history.entries import Entry, Notice, Question, Reply, RequestRecord, Withdrawal
from agent.history.log import Log
from agent.history.turns import Turn
from tui.figures import counted, dollars, joined
from tui.transcript.blocks import CallBlock, CitationBlock, Gap, Mark, QuestionBlock, Remark, Target, sent_as
from tui.transcript.document import Block
from tui.transcript.passage import Passage, piece_bounds
from tui.transcript.splitter import Chunk, Splitter

Forms = Callable[[int], Mark | None]

_NOTICES = {"info": ("muted", "· "), "warning": ("warning", "! "), "error": ("bad", "✗ ")}
_ENDINGS = {
    "partial": "Partial answer: it was interrupted.",
    "cut_short": "Cut short: the turn ran out of steps.",
    "max_tokens": "Cut off: the model reached its output limit.",
    "refusal": "The model declined to answer.",
}


class Layout:
    """Reads the log as it stood at the last `catch_up`, however late a section comes into view."""

    def __init__(self, log: Log) -> None:
        self.forms: Forms = lambda position: None
        self.expanded: set[Target] = set()
        self.turns: list[Turn] = []
        self._log = log
        self._seen = 0

    def catch_up(self) -> list[Entry]:
        """Returns the entries that are new."""
        new = self._log.entries[self._seen :]
        self._seen += len(new)
        self.turns = list(self._log.turns)
        return new

    def estimates(self, first: int) -> list[int]:
        """A height for each turn from the index `first`."""
        return [
            6 + sum([step.reply.message.tokens // 14 + 2 * len(step.outcomes) for step in turn.steps])
            for turn in self.turns[first:]
        ]

    def blocks(self, section: int) -> list[Block]:
        blocks: list[Block] = []
        records = []
        previous = None
        for position, entry in self._entries(section):
            match entry:
                case RequestRecord():
                    records.append(entry)
                    continue
                case Notice():
                    blocks += [] if isinstance(previous, Notice) else [Gap()]
                    blocks.append(Remark(entry.text, *_NOTICES[entry.level]))
                case Question():
                    blocks += self._question(self.turns[section - 1])
                case Reply():
                    follows_call = bool(blocks) and isinstance(blocks[-1], CallBlock)
                    blocks += self._reply(self.turns[section - 1], position, entry, follows_call)
                case TurnEnd():
                    closing = [*_citations(section, position, entry.citations), *_footer(records)]
                    blocks += [Gap(), *closing] if closing else []
                case _:
                    continue
            previous = entry
        return blocks

    def _entries(self, section: int) -> list[tuple[int, Entry]]:
        """A section's entries, less those of the turns that were withdrawn after it."""
        start = self.turns[section - 1].position if section else 0
        stop = self.turns[section].position if section < len(self.turns) else self._seen
        kept, depth = [], 0
        for position, entry in enumerate(self._log.entries[start:stop], start):
            depth += isinstance(entry, Question) and not (section and position == start)
            if not depth:
                kept.append((position, entry))
            depth -= isinstance(entry, Withdrawal)
        return kept

    def _unless_whole(self, position: int) -> Mark | None:
        mark = self.forms(position)
        return mark if mark and mark[0] != "whole" else None

    def _question(self, turn: Turn) -> Iterator[Block]:
        target, text = Target(turn.number, turn.position), turn.question.text.rstrip()
        expanded = target in self.expanded
        yield Gap(1 if turn.number == 1 else 2)
        yield QuestionBlock(target, text, expanded, self._unless_whole(turn.position), turn.steering)
        if expanded:
            yield Gap()
            whole = f"{text}\n"
            yield from (Passage(whole[start:end]) for start, end in piece_bounds(whole))

    def _reply(self, turn: Turn, position: int, reply: Reply, follows_call: bool) -> Iterator[Block]:
        chunks = _chunks(reply.message.text)
        yield from chunks
        if chunks:
            yield Remark(sent_as(self._unless_whole(position)), "muted emphasis", "↳ ", estimate=0)
        if reply.ending != "complete":
            yield from (Gap(), Remark(_ENDINGS[reply.ending], *_NOTICES["warning"]))
        if reply.message.calls and (chunks or not follows_call):
            yield Gap()
        step = next(step for step in turn.steps if step.position == position)
        outcomes = {outcome.result.call.id: outcome for outcome in step.outcomes}
        for index, call in enumerate(reply.message.calls):
            target, outcome = Target(turn.number, position, index), outcomes.get(call.id)
            if Target(turn.number, position, index - 1) in self.expanded:
                yield Gap()
            yield CallBlock(
                target,
                call,
                result=outcome.result if outcome else None,
                running=turn.end is None,
                expanded=target in self.expanded,
                mark=self.forms(outcome.position) if outcome else None,
                steering=outcome.steering if outcome else None,
            )


@lru_cache(maxsize=64)
def _chunks(text: str) -> list[Chunk]:
    splitter = Splitter()
    splitter.feed(text)
    return splitter.chunks


def _citations(turn: int, position: int, citations: tuple[Citation, ...]) -> Iterator[Block]:
    """Every source, then what could not be found. What was found is only counted."""
    listed = [each for each in citations if each.status != "found"]
    for index, citation in enumerate(sorted(listed, key=lambda each: each.kind != "source")):
        yield CitationBlock(Target(turn, position, index), citation)
    found = [each.kind for each in citations if each.status == "found"]
    if found:
        counts = " and ".join(counted(found.count(kind), kind) for kind in sorted(set(found)))
        yield Remark(f"{counts} found in the sources", symbol="✓ ")


def _footer(records: list[RequestRecord]) -> Iterator[Block]:
    if not records:
        return
    billed = [record.usage for record in records if record.usage]
    about = "" if len(billed) == len(records) else "~"
    sent = sum(record.usage.input if record.usage else record.estimate.total for record in records)
    costs = [record.cost for record in records if record.cost is not None]
    about_cost = about if len(costs) == len(records) else "~"
    parts = (
        counted(len(records), "request"),
        f"{about}{sent:,} in",
        f"{about}{sum(usage.output for usage in billed):,} out" if billed else "",
        f"{about_cost}{dollars(sum(costs))}" if costs else "",
    )
    yield Remark(joined(parts))

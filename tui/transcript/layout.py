"""Which blocks a conversation is drawn with. Section n is turn n; section 0 is what came before the first."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from textual.cache import LRUCache

from agent.accounting.ruler import Ruler
from agent.claims.annotation import annotated
from agent.claims.marking import marked_in
from agent.evidence.tables import as_markdown
from agent.history.checks import TurnEnd
from agent.history.entries import (
    Entry,
    Interjection,
    Lookup,
    Notice,
    Question,
    Reply,
    RequestRecord,
    Resumption,
    Withdrawal,
)
from agent.history.log import Log
from agent.history.turns import Step, Turn
from agent.steering.opening import is_unfinished
from agent.text.markdown import has_pins
from tui.commands import key_for
from tui.transcript.blocks import Gap, InterjectionBlock, QuestionBlock, Remark, Target
from tui.transcript.calls import CallBlock, call_title, task_block
from tui.transcript.checks import check_blocks, marks
from tui.transcript.costs import cost_of
from tui.transcript.document import Block
from tui.transcript.passage import HighlightedText, piece_bounds
from tui.transcript.sending import Mark, first_sent, sent_as
from tui.transcript.splitter import Chunk, Splitter

Forms = Callable[[int], Mark | None]

_TABLE_ROWS = 8  # its own screen has them all
_NOTICES = {"info": ("muted", "· "), "warning": ("warning", "! "), "error": ("bad", "✗ ")}
_ENDINGS = {
    "partial": "Partial answer: it was interrupted.",
    "cut_short": "Cut short: the turn ran out of steps or money.",
    "max_tokens": "Cut off: the model reached its output limit.",
    "refusal": "The model declined to answer.",
}


class Layout:
    """Reads the log as it stood at the last `catch_up`, however late a section comes into view."""

    def __init__(self, log: Log, keys: Mapping[str, str]) -> None:
        self.forms: Forms = lambda position: None
        self.ruler = Ruler(log.choices.model)
        self.expanded: set[Target] = set()
        self.turns: list[Turn] = []
        self._log, self._keys = log, keys
        self._seen = 0
        self._checked: LRUCache[int, tuple[Turn, list[Block]]] = LRUCache(128)

    def catch_up(self) -> list[Entry]:
        """Returns the entries that are new."""
        new = self._log.entries[self._seen :]
        self._seen += len(new)
        self.turns = list(self._log.turns)
        if any(isinstance(entry, Lookup) for entry in new):  # it may be about any turn's reference
            self._checked.clear()
        return new

    def estimates(self, first: int) -> list[int]:
        """A height for each turn from the index `first`."""
        return [
            6 + sum([step.reply.message.tokens // 14 + 2 * len(step.outcomes) for step in turn.steps])
            for turn in self.turns[first:]
        ]

    def blocks(self, section: int) -> list[Block]:
        turn = self.turns[section - 1] if section else None
        blocks: list[Block] = []
        records = []
        previous = None
        for position, entry in self._entries(section):
            match entry:
                case RequestRecord():
                    records += [] if entry.purpose == "verify" else [entry]
                    continue
                case Notice():
                    blocks += [] if isinstance(previous, Notice) else [Gap()]
                    blocks.append(Remark(entry.text, *_NOTICES[entry.level]))
                case Question() if turn:
                    blocks += self._question(turn)
                    blocks += _chunks(as_markdown(turn.table, _TABLE_ROWS)) if turn.table else []
                case Interjection(text, "user"):
                    blocks += Gap(), InterjectionBlock(text.rstrip())
                case Interjection(text):
                    blocks += Gap(), Remark(f"Satchel told the model: {text}", "muted emphasis", "· ")
                case Resumption():
                    blocks += Gap(), Remark("Continued.", *_NOTICES["info"])
                case Reply() if turn and not turn.table:
                    follows_call = bool(blocks) and isinstance(blocks[-1], CallBlock)
                    blocks += self._reply(turn, position, follows_call)
                case TurnEnd() if turn and entry is turn.end:  # not the end of an attempt that was resumed
                    blocks += self._closing(turn, position, records)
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

    def _unless_whole(self, position: int) -> str:
        mark = self.forms(position)
        return sent_as(None, mark) if mark and mark[0] != "whole" else ""

    def _sent(self, position: int) -> str:
        return sent_as(first_sent(self._log, position, self.ruler), self.forms(position))

    def _closing(self, turn: Turn, position: int, records: list[RequestRecord]) -> list[Block]:
        workers = (self._log.workers.get(task.worker) for task in turn.tasks)
        delegated = [record for worker in workers if worker for _, record in worker.requests]
        closing = [*self._checks(turn, position)]
        later = takewhile(lambda each: each[0] > turn.position, reversed(self._log.requests))
        judged = [each for _, each in later if (each.purpose, each.turn) == ("verify", turn.number)]
        if turn.table:  # its first rows may have been bought by a turn that this one replaced
            records = [
                each for _, each in self._log.requests if (each.purpose, each.turn) == ("table", turn.number)
            ]
        if cost := cost_of([*records, *delegated, *judged]):
            closing.append(Remark(f"{cost}, workers included" if delegated else cost))
        if turn.table:
            more = (
                f" {self._key('continue')} fills the rest."
                if turn is self.turns[-1] and turn.table.waiting
                else ""
            )
            name = "/table" if turn is self._log.last_table else f"/table {turn.number}"
            closing.append(Remark(f"{name} opens every row, with each cell's quotation.{more}", "code", "→ "))
        elif turn is self.turns[-1] and is_unfinished(turn):
            closing.append(Remark(f"Unfinished. {self._key('continue')} goes on.", "code", "→ "))
        elif turn is self.turns[-1] and (offer := self._offer(turn)):
            closing.append(Remark(offer, "muted", "→ "))
        return [Gap(), *closing] if closing else []

    def _offer(self, turn: Turn) -> str:
        found = {each.mark for each in marked_in(turn) if not each.claim.has_only_image}
        offers = [f"{self._key('mend')} sends the ✗ claims back."] if "wrong" in found else []
        if "unconfirmed" in found and not turn.verification:
            offers.append(f"{self._key('verify')} prices a judge for the ○ claims.")
        return " ".join(offers)

    def _key(self, command: str) -> str:
        return f"{key_for(command, self._keys)} or /{command}"

    def _checks(self, turn: Turn, position: int) -> list[Block]:
        """Kept, because sections are built again at every change, and these take reading the results."""
        known = self._checked.get(position)
        if known is None or known[0] is not turn:
            known = self._checked[position] = turn, list(check_blocks(self._log, turn, position))
        return known[1]

    def _question(self, turn: Turn) -> Iterator[Block]:
        target, text = Target(turn.number, turn.position), turn.question.text.rstrip()
        expanded = target in self.expanded
        yield Gap(1 if turn.number == 1 else 2)
        yield QuestionBlock(target, text, expanded, self._unless_whole(turn.position), turn.steering)
        if expanded:
            yield Gap()
            whole = f"{text}\n"
            yield from (HighlightedText(whole[start:end]) for start, end in piece_bounds(whole))

    def _reply(self, turn: Turn, position: int, follows_call: bool) -> Iterator[Block]:
        step = next(step for step in turn.steps if step.position == position)
        message, ending = step.reply.message, step.reply.ending
        chunks = _answer_chunks(turn) if message.text == turn.answer else _chunks(message.text)
        yield from chunks
        if chunks:
            yield Remark(self._unless_whole(position), "muted emphasis", "↳ ", estimate=0)
        if ending != "complete":
            yield from (Gap(), Remark(_ENDINGS[ending], *_NOTICES["warning"]))
        if message.calls and (chunks or not follows_call):
            yield Gap()
        yield from self._calls(turn, step)

    def _calls(self, turn: Turn, step: Step) -> Iterator[Block]:
        """A research task comes before the call whose result carries its notes."""
        calls, running = step.reply.message.calls, turn.end is None
        outcomes = {outcome.result.call.id: outcome for outcome in step.outcomes}
        for index, call in enumerate(calls):
            target, outcome = Target(turn.number, step.position, index), outcomes.get(call.id)
            if replace(target, part=index - 1) in self.expanded:
                yield Gap()
            tasks = [each for each in enumerate(step.tasks or (), len(calls)) if each[1].call_id == call.id]
            for part, task in tasks:
                worker = self._log.workers.get(task.worker)
                yield task_block(replace(target, part=part), task, worker, running=running and not outcome)
            if outcome or not tasks:
                yield CallBlock(
                    target,
                    call_title(call, step),
                    result=outcome.result if outcome else None,
                    tokens=self.ruler.message(outcome.result.message) if outcome else 0,
                    running=running,
                    expanded=target in self.expanded,
                    sent=self._sent(outcome.position) if outcome else "",
                    steering=outcome.steering if outcome else None,
                )


def _answer_chunks(turn: Turn) -> list[Chunk]:
    """Once it is checked, with a mark at each citation. The other chunks stay those that streamed."""
    if turn.end is None or not (turn.end.claims or turn.end.reference_list):
        return _chunks(turn.answer)
    text, markers = annotated(turn.answer, turn.end)
    pins = marks(turn, markers)
    return [replace(chunk, pins=pins) if has_pins(chunk.source) else chunk for chunk in _chunks(text)]


@lru_cache(maxsize=64)
def _chunks(text: str) -> list[Chunk]:
    splitter = Splitter()
    splitter.feed(text)
    return splitter.chunks

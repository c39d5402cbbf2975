"""An answer's claims, each beside the passages of the source that it cites."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from agent.claims.annotation import description, passage_text, split_at_missing, verdicts
from agent.claims.legend import CAVEAT, JUDGEMENTS, MEANINGS, SYMBOLS, retrieval, tally
from agent.history.checks import Claim, Match, TurnEnd
from agent.history.log import Log
from tui.figures import joined
from tui.safe_text import one_line, printable
from tui.screens.panel import Panel
from tui.screens.reader import result_reader
from tui.widgets.rows import muted

_TITLE = 120  # characters
_COLOURS: dict[Match, str] = {
    "matched": "$text-success",
    "partial": "$text-warning",
    "unmatched": "$text-error",
}


class Claims(Panel[None]):
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,o", "open", "Open the source here", priority=True),
        Binding("n", "next_doubt", "Next in doubt"),
    ]
    DEFAULT_CSS = """
    Claims {
        OptionList { max-height: 25%; text-wrap: nowrap; text-overflow: ellipsis; }
        #claims > .option-list--option-highlighted { color: $foreground; background: $primary 15%; }
        #pair { layout: horizontal; height: 1fr; }
        #pair > * { padding: 0 1; border: round $border-blurred; border-title-color: $text-muted; }
        #pair > :focus { border: round $border; }
        #said { width: 2fr; }
        #found { width: 3fr; }
        #caveat { color: $text-muted; }
    }
    """

    def __init__(self, log: Log, turn: int, claim: int = 0) -> None:
        self._log, self._turn, self._first = log, log.turns[turn - 1], claim
        self._end = self._turn.end or TurnEnd()
        super().__init__(joined([f"Claims of turn {turn}", *tally(self._end.claims).values()]))
        self._list = OptionList(*map(self._row, range(len(self._end.claims))), id="claims")
        self._said, self._found = Static(), Static()

    def body(self) -> ComposeResult:
        said, found = VerticalScroll(self._said, id="said"), VerticalScroll(self._found, id="found")
        said.border_title, found.border_title = "The answer says", "The cited source says"
        yield from (self._list, Container(said, found, id="pair"), Static(CAVEAT, id="caveat"))

    def on_mount(self) -> None:
        self._list.highlighted = self._first

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        claim = self._end.claims[event.option_index]
        self._said.update(Content("\n\n").join([*self._claim(claim), *self._verdict(event.option_index)]))
        self._found.update(Content("\n\n").join(self._passages(claim)))
        for pane in self.query(VerticalScroll):
            pane.scroll_home(animate=False)

    def action_open(self) -> None:
        passages = self._end.claims[self._list.highlighted or 0].passages
        if passages and (result := self._log.result(passages[0].result_id)):
            result_reader(result, (passages[0].start, passages[0].end)).open(self)
        else:
            self.notify("This claim has no passage to open.")

    def action_next_doubt(self) -> None:
        judged, current = verdicts(self._turn), self._list.highlighted or 0
        doubtful = [
            index
            for index, claim in enumerate(self._end.claims)
            if claim.status != "matched" or (index in judged and judged[index].judgement != "supported")
        ]
        self._list.highlighted = min(doubtful, key=lambda index: index <= current, default=current)

    def _row(self, index: int) -> Content:
        claim, verdict = self._end.claims[index], verdicts(self._turn).get(index)
        opinion = f"(model: {JUDGEMENTS[verdict.judgement]}) " if verdict else ""
        status = f"{SYMBOLS[claim.status]} {claim.status:<10}"
        return Content.assemble(
            (status, _COLOURS[claim.status]), (opinion, "italic"), one_line(claim.text, 300)
        )

    def _claim(self, claim: Claim) -> list[Content]:
        pieces = [
            (printable(text), "bold underline $text-error" if is_missing else "")
            for text, is_missing in split_at_missing(claim)
        ]
        status = f"{SYMBOLS[claim.status]} {claim.status.capitalize()}. "
        parts = [
            Content.assemble(*pieces),
            Content.styled(status, _COLOURS[claim.status]) + muted(MEANINGS[claim.status]),
        ]
        if claim.missing:
            parts.append(muted("Not found: ") + Content(joined(map(one_line, claim.missing))))
        return parts

    def _verdict(self, index: int) -> list[Content]:
        verification, verdict = self._turn.verification, verdicts(self._turn).get(index)
        if not (verification and verdict):
            return []
        quoted = f"\nIt quotes: “{verdict.quotation}”" if verdict.quotation else ""
        return [
            Content.assemble(
                muted(f"The model's verdict ({one_line(verification.model)}): "),
                (f"{JUDGEMENTS[verdict.judgement]}. ", "bold"),
                printable(verdict.reason + quoted),
            )
        ]

    def _passages(self, claim: Claim) -> list[Content]:
        parts: list[Content] = []
        for index in claim.references:
            reference = self._end.references[index]
            title = (
                (reference.source and reference.source.title) or reference.address or description(reference)
            )
            passages = [each for each in claim.passages if each.reference == index]
            texts = [
                muted(f"p. {each.page}  " if each.page else "")
                + Content(printable(passage_text(self._log, each)))
                for each in passages
            ]
            name = one_line(f"[{reference.label}] {title}" if reference.label else title, _TITLE)
            credit = muted(f"— {name}\n{retrieval(self._log, self._turn, reference)}")
            parts += (*(texts or [muted("No passage to show.")]), credit)  # a small screen shows the first
        return parts

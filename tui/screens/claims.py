"""An answer's claims, each beside the passages of the source that it cites."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from agent.claims.annotation import description, passage_text, split_at_missing
from agent.claims.cited_dois import cautions
from agent.claims.legend import CAVEAT, SYMBOLS, retrieval
from agent.claims.marking import Marked, in_doubt, marked_in, tally
from agent.history.checks import Mark, TurnEnd
from agent.history.log import Log
from tui.figures import joined
from tui.safe_text import one_line, printable
from tui.screens.panel import Panel
from tui.screens.reader import result_reader
from tui.widgets.options import Options
from tui.widgets.rows import muted

_TITLE = 120  # characters
_COLOURS: dict[Mark, str] = {
    "confirmed": "$text-success",
    "unconfirmed": "$text-muted",
    "wrong": "$text-error",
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
        self._claims = marked_in(self._turn)
        super().__init__(joined([f"Claims of turn {turn}", *tally(self._claims).values()]))
        self._list = Options(*map(_row, self._claims), id="claims")
        self._said, self._found = Static(), Static()

    def body(self) -> ComposeResult:
        said, found = VerticalScroll(self._said, id="said"), VerticalScroll(self._found, id="found")
        said.border_title, found.border_title = "The answer says", "The cited source says"
        yield from (self._list, Container(said, found, id="pair"), Static(CAVEAT, id="caveat"))

    def on_mount(self) -> None:
        self._list.highlighted = self._first

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        claim = self._claims[event.option_index]
        self._said.update(Content("\n\n").join(_said(claim)))
        self._found.update(Content("\n\n").join(self._passages(claim)))
        for pane in self.query(VerticalScroll):
            pane.scroll_home(animate=False)

    def action_open(self) -> None:
        passages = self._claims[self._list.highlighted or 0].passages
        if passages and (result := self._log.result(passages[0].result_id)):
            result_reader(result, (passages[0].start, passages[0].end)).open(self)
        else:
            self.notify("This claim has no passage to open.")

    def action_next_doubt(self) -> None:
        """The wrong ones, if there are any."""
        current = self._list.highlighted or 0
        doubtful = in_doubt(self._claims)
        self._list.highlighted = min(doubtful, key=lambda index: index <= current, default=current)

    def _passages(self, claim: Marked) -> list[Content]:
        parts: list[Content] = []
        for index in claim.claim.references:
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
            for caution in cautions(self._log, reference):
                credit += Content.styled(f"\n! {one_line(caution.text, _TITLE)}", "$text-warning")
            parts += (*(texts or [muted("No passage to show.")]), credit)  # a small screen shows the first
        return parts


def _row(claim: Marked) -> Content:
    mark = f"{SYMBOLS[claim.mark]} {claim.mark:<12}"
    return Content.assemble((mark, _COLOURS[claim.mark]), one_line(claim.claim.text, 300))


def _said(claim: Marked) -> list[Content]:
    """What the source lacks is an alarm only in a wrong claim."""
    lacking = {"confirmed": "", "unconfirmed": "underline", "wrong": "bold underline $text-error"}[claim.mark]
    pieces = [
        (printable(text), lacking if is_missing else "") for text, is_missing in split_at_missing(claim.claim)
    ]
    title = Content.styled(f"{one_line(claim.title)}. ", _COLOURS[claim.mark])
    parts = [Content.assemble(*pieces), title + Content(printable(claim.reason))]
    if claim.opinion:
        parts.append(muted(printable(claim.opinion)))
    if claim.verdict and claim.verdict.quotation:
        parts.append(muted("The judge quotes: ") + Content(printable(f"“{claim.verdict.quotation}”")))
    return parts

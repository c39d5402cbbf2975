"""A conversation that holds every kind of entry."""

from agent.history import entries as e
from agent.history import runs, tables
from agent.history.checks import Citation, Reference, TurnEnd, Verification
from agent.history.messages import AssistantMessage, Native, ToolCall, ToolSchema
from agent.history.records import Record
from agent.history.request import Composition, Usage
from agent.history.sources import Source
from agent.settings import Access

MODEL = "anthropic:claude-sonnet-5-6"
CALL = ToolCall("a", "fetch_page", '{"url": "https://a.example"}')
CITATIONS = (
    Citation("source", "https://a.example", "read", "r1"),
    Citation("figure", "89%", "found", "r1", 0, 3),
    Citation("source", "https://b.example", "never_retrieved"),
    Citation("quotation", "quite *dry*", "not_found"),
)
REFERENCES = (
    Reference("", "https://a.example", "read", result_ids=("r1",)),
    Reference("", "https://b.example", "never_retrieved"),
)
ESTIMATE = Composition(1, 2, 3, 4)
ROW = tables.Row(Source("a.pdf"))
ENTRIES = [
    e.Setup("Be brief.", (ToolSchema("fetch_page", "Reads.", {"type": "object", "required": ["url"]}),)),
    e.Choices(MODEL, "stub"),
    e.Question("Rain in Zürich?", "2026-01-02"),
    e.RequestRecord(
        1, 1, "stub", MODEL, ESTIMATE, Usage(12, 5, 8, 2), 0.00003, sent_at=86_400.5, manifest=(e.Sent(2),)
    ),
    e.Reply(
        AssistantMessage("", (CALL,), Native(MODEL, ({"type": "thinking", "signature": "x", "n": None},)))
    ),
    e.Result("r1", CALL, "89% of days 雨\x00\x9b\u202e", (Source("https://a.example", "Rain [2026]"),)),
    e.RequestRecord(1, 2, "stub", MODEL, ESTIMATE, manifest=((0, 1), e.Sent(4), e.Sent(5, "cut", 3, "…", 2))),
    e.Reply(AssistantMessage("On **89%** of days.")),
    e.Rendition("r1", "receipt", "89%"),
    TurnEnd(CITATIONS, references=REFERENCES),
    e.Steer(1, "r1", "pin"),
    e.Summary("It rains.", 1, audit=(e.Fact("figure", "89%", "restored"),), cost=0.1),
    e.ReasoningStripped(),
    e.Notice("Retrying.", "warning"),
    e.Question("A withdrawn question"),
    runs.Research(MODEL),
    tables.Table(MODEL, ("Rain",), tables.Scope(("/papers",)), (ROW,)),
    tables.RowChange(2, 0, ROW.with_cells(tables.Cell("Rain", "89%", "corrected")), "Rain"),
    runs.Cap(0.5),
    runs.Reservation(0.1),
    Access(search="off"),
    e.Reply(AssistantMessage("", (ToolCall("b", "delegate", '{"task": "Snow"}'),))),
    runs.Delegation((runs.Task("w1", "b", "Snow and hail", 0.2, "edited"),)),
    e.Result(
        "r2",
        ToolCall("b", "delegate", '{"task": "Snow"}'),
        "The call was interrupted before it finished.",
        is_error=True,
        halt="interrupted",
    ),
    TurnEnd(),
    Verification(2, MODEL),
    e.Resumption(("r2",)),
    e.Result("r3", ToolCall("b", "delegate", '{"task": "Snow"}'), "None fell."),
    e.Interjection("Be brief."),
    e.Lookup("https://doi.org/10.1234/rain", Record(title="Rain"), ("https://a.example",)),
    e.Withdrawal(),
]

"""The sidebar's sections, each a pure function from figures to rows."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from agent.accounting.ledger import Ledger
from agent.accounting.limits import Limits
from agent.analysis.forecast import Forecast
from agent.history.entries import RequestRecord, Summary
from agent.history.request import Composition
from agent.text.money import dollars, places_for
from tui.figures import compact, counted, joined, share
from tui.sidebar.bars import PARTS, stacked_bar
from tui.widgets.rows import MUTED, Row, muted, spread
from tui.wording import request_name

WIDTH = 45
_NEAR = 0.8
_REQUEST_BAR = 14
BLANK = Row(Content())


def heading(title: str, hint: Content, command: str = "") -> Row:
    return Row(spread(Content.styled(title, "bold"), hint, WIDTH), command)


def composition(title: str, estimate: Composition, limits: Limits) -> list[Row]:
    rows = [heading(title, Content.styled(f"~{estimate.total:,}", "bold"), "/request")]
    rows += [Row(stacked_bar(estimate, WIDTH), "/request"), Row(muted(window_share(estimate.total, limits)))]
    for part, tokens in zip(PARTS, estimate.parts, strict=True):
        name = Content.assemble((part.texture * 2, part.style), f" {part.name}")
        figures = Content.assemble(f"~{tokens:,}", (f"{share(tokens, estimate.total):>6}", MUTED))
        rows.append(Row(spread(name, figures, WIDTH), "/request"))
    if images := estimate.images:
        figures = muted(f"~{images:,}{share(images, estimate.total):>6}")
        rows.append(Row(spread(muted("   of which images"), figures, WIDTH), "/request"))
    return rows


def window_share(tokens: int, limits: Limits) -> str:
    which = "the" if limits.known_window else "an assumed"
    return f"{share(tokens, limits.window)} of {which} {compact(limits.window)} window"


def warnings(tokens: int, limits: Limits, price_tier: int | None, planned: Sequence[str]) -> list[str]:
    near = []
    if tokens > limits.ceiling * _NEAR and not planned:
        near.append(f"Nearly full: past {limits.ceiling:,} tokens, the ceiling starts to cut.")
    if price_tier and tokens > price_tier * _NEAR:
        where = "Past" if tokens > price_tier else "Near"
        near.append(
            f"{where} a price tier: above {compact(price_tier)} tokens, the whole request costs more."
        )
    return [*planned, *near]


def wrapped(text: str, style: str) -> list[Row]:
    return [Row(line) for line in Content.styled(text, style).wrap(WIDTH)]


def requests(records: Sequence[RequestRecord], sending: RequestRecord | None, before: int) -> list[Row]:
    """One bar a request, its length in proportion to the largest in view. `before` are out of view."""
    shown = [*records, sending] if sending else records
    rows = [heading("Requests", muted(f"{'billed':>8}{'cached':>7}{'cost':>9}"))]
    largest = max((record.estimate.total for record in shown), default=0)
    places = places_for(record.cost for record in records)
    for number, record in enumerate(shown, before + 1):
        usage, name = record.usage, request_name(record)
        bar = stacked_bar(record.estimate, max(record.estimate.total * _REQUEST_BAR // (largest or 1), 1))
        if usage:
            figures = Content(
                f"{usage.input:>8,}{share(usage.cached, usage.input):>7}{dollars(record.cost, places):>9}"
            )
        else:
            cost = "sending" if record is sending else Ledger.of([record]).shown(places)
            figures = muted(f"{f'~{record.estimate.total:,}':>8}{'':7}{cost:>9}")
        command = "/request" if record is sending else f"/request #{number}"
        rows.append(Row(spread(muted(f"{name:<5} ") + bar, figures, WIDTH), command))
    return rows if shown else [*rows, Row(muted("None yet. Each tool call adds one."))]


def policies(
    current: str, forecasts: Mapping[str, Forecast], draft: int, keys: Mapping[str, str]
) -> list[Row]:
    rows = [Row(Content.assemble(("Policy", "bold"), (f"{'next':>14}{'cost':>9}  history", MUTED)))]
    places = places_for(each.cost(draft) for each in forecasts.values())
    for name, key in keys.items():
        is_current, figures, loss = name == current, "", Content()
        if forecast := forecasts.get(name):
            tokens, cost = f"~{compact(forecast.estimate(draft).total)}", _about(forecast.cost(draft), places)
            figures = f"{tokens:>7}{cost:>9}"
            loss = _loss(forecast)
        style = "bold $text-primary" if is_current else ""
        line = Content.assemble(
            ("▶ " if is_current else "  ", style),
            (f"{key:2}", style or MUTED),
            (f" {name:<8}{figures}  ", style),
            loss,
        )
        if line.cell_length > WIDTH:  # what is lost is never cut short
            rows.append(Row(line[: -len(loss)], f"/policy {name}"))
            line = spread(Content(), loss, WIDTH)
        rows.append(Row(line, f"/policy {name}"))
    return rows


def _loss(forecast: Forecast) -> Content:
    dropped, shortened = forecast.dropped, forecast.shortened
    if dropped or forecast.dropped_turns:
        return Content.styled(_lost(dropped, forecast.dropped_turns), "$text-warning")
    if forecast.plan.fold:
        return muted("folds first")
    if forecast.plan.summarised:
        return muted("summarised")
    return muted(next((counted(number, form) for form, number in shortened.most_common(1)), "whole"))


def _lost(results: Sequence[str], turns: int) -> str:
    number, noun = (turns, "turn") if turns else (len(results), "result")
    return f"⚠ loses {results[0]}" if len(results) == 1 and turns <= 1 else f"⚠ loses {counted(number, noun)}"


def summary(stored: Summary | None) -> list[Row]:
    if stored is None:
        return [heading("Summary", muted("none yet"), "/summary")]
    urls = [fact for fact in stored.audit if fact.kind == "url" and fact.is_used]
    kept = f"has {sum(url.fate != 'lost' for url in urls)} of {counted(len(urls), 'source')}" if urls else ""
    return [heading("Summary", muted(joined([stored.coverage, kept])), "/summary")]


def gauge(estimate: Composition, limits: Limits, policy: str, warning: bool) -> Row:
    """The whole sidebar in one line, for a narrow terminal."""
    figures = joined([f"~{estimate.total:,}", window_share(estimate.total, limits)])
    line = Content.assemble(
        stacked_bar(estimate, 20),
        (f" {policy} ", "bold $text-primary"),
        ("⚠ " if warning else "", "$text-warning"),
        (figures, MUTED),
    )
    return Row(line, "/sidebar")


def _about(cost: float | None, places: int) -> str:
    return f"~{dollars(cost, places)}" if cost else dollars(cost, places)

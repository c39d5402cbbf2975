"""A report as one HTML page. It has no script: a citation links to its claim, which the style shows."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from agent.claims.annotation import Marker, passage_text, split_at_missing
from agent.claims.legend import CAVEAT, SYMBOLS
from agent.claims.marking import Marked, tally
from agent.evidence.tables import CELL_MARKS, CELL_SYMBOLS, value_of
from agent.evidence.tables import tally as tally_cells
from agent.history.log import Log
from agent.history.tables import Cell, Row, Table
from store.report.bibliography import Entry, appeared_in, credit, doi_address
from store.report.circumstances import WORKINGS, Remark, ending, from_user, workings
from store.report.contents import STRAYS, Answer, Report
from store.report.prose import link, prose

_PAGE = """\
<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
<header>
<h1 dir="auto">{title}</h1>
<p class="byline">{byline}</p>
</header>
{body}
</main>
<span id="closed"></span>
</body>
</html>
"""


def page(log: Log, report: Report) -> str:
    body = [
        *_key(report),
        *(_answer(answer, report) for answer in report.answers),
        *_bibliography(report.bibliography),
        *_doubts(report.answers),
        *_claims(log, report.answers),
        *(
            aside
            for answer in report.answers
            if answer.turn.table
            for aside in _cells(answer, answer.turn.table)
        ),
    ]
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return _PAGE.format(
        title=escape(report.title), byline=escape(report.byline), style=style, body="\n".join(body)
    )


def _key(report: Report) -> Iterator[str]:
    if report.warning:
        yield f'<p class="byline"><strong class="wrong">{escape(report.warning)}</strong></p>'
    if counts := tally(claim for answer in report.answers for claim in answer.claims):
        spans = " ".join(f'<b class="{mark}">{text}</b>' for mark, text in counts.items())
        yield (
            f'<p class="key">{spans}<br>Each cited sentence was compared with its source. '
            f"Choose a citation to read the passage. {CAVEAT}</p>"
        )


def _answer(answer: Answer, report: Report) -> str:
    is_alone, question = len(report.answers) == 1, answer.turn.question.text.strip()
    parts = [] if is_alone else [f"<h2>{escape(answer.heading)}</h2>"]
    if question != (report.title if is_alone else answer.heading):
        parts.append(f'<p class="question">{escape(question)}</p>')
    parts += (_remark(remark, "question") for remark in from_user(answer.turn))
    citations = [_citation(answer, marker) for marker in answer.markers]
    if table := answer.turn.table:
        parts += _table(answer, table)
    else:
        parts.append(prose(answer.text, citations, 2 if is_alone else 3) or '<p class="note">No answer.</p>')
    if note := ending(answer.turn):
        parts.append(f'<p class="note">{note}</p>')
    if answer.left_open:
        items = "".join(f"<li>{escape(line)}</li>" for line in answer.left_open)
        parts.append(f'<div class="open"><b>Left open</b><ul>{items}</ul></div>')
    if remarks := [_remark(remark, "note") for remark in workings(answer.turn)]:
        parts += [f"<h2>{WORKINGS}</h2>" if is_alone else f"<h3>{WORKINGS}</h3>", *remarks]
    return '<article dir="auto">\n{}\n</article>'.format("\n".join(parts))


def _table(answer: Answer, table: Table) -> Iterator[str]:
    yield f'<p class="key">{escape(tally_cells(table))}<br>Choose a mark to read the quotation. {CAVEAT}</p>'
    yield f"<table>\n<tr>{''.join(f'<th>{escape(each)}</th>' for each in ('Document', *table.columns))}</tr>"
    for row, entry, cells in _anchored(answer, table):
        failure = f'<small class="wrong">{escape(row.failure)}</small>' if row.failure else ""
        yield f"<tr><td>{escape(f'{row.source.url} [{entry.number}]')}{failure}</td>"
        yield from (f"<td>{_cell(cell, anchor) if cell else ''}</td>" for anchor, cell in cells.items())
        yield "</tr>"
    yield "</table>"


def _anchored(answer: Answer, table: Table) -> Iterator[tuple[Row, Entry, dict[str, Cell | None]]]:
    for y, (row, entry) in enumerate(zip(table.rows, answer.entries, strict=True)):
        cells = enumerate(map(row.cell, table.columns))
        yield row, entry, {f"cell-{answer.turn.number}-{y}-{x}": cell for x, cell in cells}


def _cell(cell: Cell, anchor: str) -> str:
    if cell.mark == "not_reported":
        return f'<span class="unconfirmed">{value_of(cell)}</span>'
    label = f"{CELL_SYMBOLS[cell.mark]}{f' p. {cell.page}' if cell.page else ''}"
    return f'{escape(cell.value)} <a class="cite {cell.mark}" href="#{anchor}">{label}</a>'


def _cells(answer: Answer, table: Table) -> Iterator[str]:
    yield '<section class="claims">\n<h2>Cells and their quotations</h2>'
    for _, entry, cells in _anchored(answer, table):
        for anchor, cell in cells.items():
            if cell and cell.mark != "not_reported":
                where = f"<small>Page {cell.page}</small>" if cell.page else ""
                yield (
                    f'<aside id="{anchor}" tabindex="-1">\n'
                    f'<nav><span>{escape(cell.column)}</span> <a href="#closed">Close</a></nav>\n'
                    f'<p class="said" dir="auto">{escape(cell.value)}</p>\n'
                    f'<p class="note"><b class="{cell.mark}">{CELL_MARKS[cell.mark].capitalize()}.</b> '
                    f"{escape(cell.reason)}</p>\n"
                    f"<h3>{'The document says' if cell.passage else 'The model quoted'}</h3>\n"
                    f'<blockquote dir="auto">{escape(cell.passage or cell.quote)}{where}</blockquote>\n'
                    f'<p class="source">{_entry(entry)}</p>\n</aside>'
                )
    yield "</section>"


def _remark(remark: Remark, style: str) -> str:
    return f'<p class="{style}"><b>{escape(remark.label)}:</b> {escape(remark.text)}</p>'


def _citation(answer: Answer, marker: Marker) -> str:
    each = answer.claims[marker.claim]
    is_seen = each.claim.is_from_image and each.mark == "unconfirmed"
    return (
        f'<a class="cite {each.mark}" href="#{_anchor(answer, marker.claim)}" title="{escape(each.title)}">'
        f"{escape(marker.text)}{SYMBOLS[each.mark]}{' <i>read from the image</i>' if is_seen else ''}</a>"
    )


def _anchor(answer: Answer, claim: int) -> str:
    return f"claim-{answer.turn.number}-{claim + 1}"


def _bibliography(entries: list[Entry]) -> Iterator[str]:
    if entries:
        yield '<section>\n<h2>References</h2>\n<ul class="references">'
        yield from (f"<li>{_entry(entry)}</li>" for entry in entries)
        yield "</ul>\n</section>"


def _entry(entry: Entry) -> str:
    source = entry.source
    title = "" if source.title == source.url else source.title
    name = " ".join(filter(None, [escape(credit(source)), title and f"<cite>{escape(title)}</cite>"]))
    places = [link(address) for address in (source.url, doi_address(source)) if address]
    published = [escape(place)] if (place := appeared_in(source)) else []
    facts = " · ".join(
        [*published, *places, f'<span class="{entry.status}">{escape(entry.retrieval)}</span>']
    )
    for each in entry.cautions:
        facts += f'<br><strong class="{"wrong" if each.is_grave else "seen"}">{escape(each.text)}</strong>'
    return f'<b>[{escape(entry.number)}]</b> <span dir="auto">{name}<small>{facts}</small></span>'


def _doubts(answers: list[Answer]) -> Iterator[str]:
    if strays := [each for answer in answers for each in answer.end.stray_citations]:
        yield f'<section>\n<h2>Not found in the retrieved sources</h2>\n<p class="note">{STRAYS}</p>\n<ul>'
        yield from (f"<li>{each.kind.capitalize()}: {escape(each.text)}</li>" for each in strays)
        yield "</ul>\n</section>"


def _claims(log: Log, answers: list[Answer]) -> Iterator[str]:
    """On a screen, only the chosen one shows. On paper they are an appendix."""
    claims = [(answer, index, claim) for answer in answers for index, claim in enumerate(answer.claims)]
    if not claims:
        return
    anchors = [_anchor(answer, index) for answer, index, _ in claims]
    yield '<section class="claims">\n<h2>Claims and their passages</h2>'
    for at, (answer, _, claim) in enumerate(claims):
        yield (
            f'<aside id="{anchors[at]}" tabindex="-1">\n<nav><span>Claim {at + 1} of {len(claims)}</span> '
            f'<a href="#{anchors[at - 1]}">Previous</a> '
            f'<a href="#{anchors[(at + 1) % len(claims)]}">Next</a> '
            '<a href="#closed">Close</a></nav>'
        )
        yield from (*_claim(claim), *_passages(log, answer, claim))
        yield f'<p class="note caveat">{CAVEAT}</p>\n</aside>'
    yield "</section>"


def _claim(claim: Marked) -> Iterator[str]:
    pieces = (
        f"<mark>{escape(text)}</mark>" if missing and claim.mark == "wrong" else escape(text)
        for text, missing in split_at_missing(claim.claim)
    )
    yield f'<h3>The report says</h3>\n<p class="said" dir="auto">{"".join(pieces)}</p>'
    quotation = claim.verdict.quotation if claim.verdict else ""
    why = " ".join(
        filter(None, (claim.reason, claim.opinion, quotation and f"The judge quotes: “{quotation}”"))
    )
    yield f'<p class="note"><b class="{claim.mark}">{escape(claim.title)}.</b> {escape(why)}</p>'


def _passages(log: Log, answer: Answer, claim: Marked) -> Iterator[str]:
    yield "<h3>The cited source says</h3>"
    for index in claim.claim.references:
        passages = [each for each in claim.passages if each.reference == index]
        for passage in passages:
            where = f"<small>Page {passage.page}</small>" if passage.page else ""
            yield f'<blockquote dir="auto">{escape(passage_text(log, passage))}{where}</blockquote>'
        if not passages:
            yield '<p class="note">No passage to show.</p>'
        yield f'<p class="source">{_entry(answer.entries[index])}</p>'

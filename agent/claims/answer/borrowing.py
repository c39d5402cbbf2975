"""A citation that stands by itself answers for its neighbours: "According to [1]:" for the list below it."""

import re
from itertools import takewhile

from agent.claims.answer.literals import figures
from agent.claims.answer.statements import Clause, Statement
from agent.text.passages import Span

_AFTERTHOUGHT = re.compile(
    r"[—–].{0,80}|\W*(?:see(?: also)?|sources?|from|via|cf|quelle|fuente|来源)\W*", re.I
)
_BELOW = re.compile(r"[ \t]*(?:[-*+•] |\d{1,3}[.)] |>)")


def with_borrowed_cites(answer: str, statements: list[Statement]) -> list[Statement]:
    """Each such citation becomes one statement with the neighbours that cite nothing themselves."""

    def is_open_item(statement: Statement) -> bool:
        line = answer.rfind("\n", 0, statement.span.start) + 1
        return not statement.clauses and bool(_BELOW.match(answer, line))

    joined: list[Statement] = []
    index = 0
    while index < len(statements):
        statement, index = statements[index], index + 1
        follows_uncited = bool(joined) and not joined[-1].clauses
        if statement.clauses and follows_uncited and _AFTERTHOUGHT.fullmatch(statement.text):
            statement = _with_afterthought(joined.pop(), statement)
        elif statement.clauses and statement.text.endswith((":", "：")):
            items = list(takewhile(is_open_item, statements[index:]))
            index += len(items)
            statement = _with_items(statement, items) if items else statement
        joined.append(statement)
    return joined


def _with_afterthought(before: Statement, citing: Statement) -> Statement:
    """A speaker's name after a dash is part of what is said; "Source:" is not."""
    said = f"{before.text} {citing.text}" if citing.text[0] in "—–" else before.text
    return Statement(said, Span(before.span.start, citing.span.end), [Clause(said, (*citing.cites,))])


def _with_items(citing: Statement, items: list[Statement]) -> Statement:
    own = citing.clauses if figures(citing.text) else []
    clauses = [*own, *(Clause(each.text, (*citing.cites,)) for each in items)]
    said = " ".join(each.text for each in (citing, *items))
    return Statement(said, Span(citing.span.start, items[-1].span.end), clauses)

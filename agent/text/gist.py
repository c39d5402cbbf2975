"""Tells a request for a text's gist, which no passage matches, from a question about something in it."""

from agent.text.terms import query_terms

_ASKS_FOR_GIST = """
    summarise summarize summarising summarizing summary overview gist tldr tl dr abstract outline recap
    read look tell give write explain describe review say says brief briefly short quick sentences words
    bullet main key overall points findings ideas takeaways conclusions content contents
    paper article page document file study report text link pdf it this these them my up
    zusammenfassung fasse zusammen resume resumen resumir 总结 概括 摘要 一下
"""
_GENERAL = frozenset(term for word in _ASKS_FOR_GIST.split() for term in query_terms(word))


def is_particular(query: str) -> bool:
    return not _GENERAL.issuperset(query_terms(query))

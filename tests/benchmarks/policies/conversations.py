"""A conversation over QASPER's papers, and three of fixed sizes over SQuAD's Wikipedia articles."""

import json
import random
import re
from dataclasses import dataclass, replace
from itertools import cycle, islice

from agent.text.tokens import count
from tests.benchmarks.papers import Asked, long_papers
from tests.shared_data import DATA

ARTICLES = DATA / "qa" / "articles.jsonl"
_OUTLIER = (14_000, 6_000, 300, 14_000, 8_700, 174_000, 4_000, 300)
_EVEN = (6_000, 6_000, 300, 6_000, 8_700, 6_000, 4_000, 300)
ROUNDS = {"outlier": [_OUTLIER], "even": [_EVEN], "long": [_EVEN] * 5}  # tokens in each fetched page
NAMES = ("papers", *ROUNDS)
_PAPERS, _PAPER_ANSWER = 8, 300
_ANSWERS = (800, 500, 300, 400, 600, 600, 600, 200, 800, 700)
_RECALLS = (5, 7, 9)
_ASKED_AGAIN = 6  # turn nine goes back to this turn's page
_WRAP_UP = "Sum up what we have found, and cite the sources."
_SENTENCE_END = re.compile(r"(?<=[a-z)][.?!]) (?=[A-Z])")


@dataclass(frozen=True)
class Paragraph:
    title: str
    text: str
    questions: tuple[str, ...]


@dataclass(frozen=True)
class Page:
    url: str
    text: str
    paragraphs: tuple[Paragraph, ...] = ()


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str
    page: Page | None = None
    passage: str = ""  # the paragraph that holds the answer
    fetches: bool = False
    recalls: bool = False
    asked: Asked | None = None  # a real question, for which the model reads on until it has the evidence

    def is_answered_by(self, sent):
        return self.asked.is_covered_by(sent) if self.asked else self.passage in sent


def build(name, site, seed=0):
    """The seed picks the paragraph that the pages start from, and the questions."""
    if name == "papers":
        return _about_papers(site, random.Random(seed))
    chance, paragraphs = random.Random(seed), list(_paragraphs())
    supply = islice(cycle(paragraphs), chance.randrange(len(paragraphs)), None)
    exchanges = []
    for sizes in ROUNDS[name]:
        pages = [_page(supply, size, site, len(exchanges) + turn) for turn, size in enumerate(sizes, 1)]
        for turn, page in enumerate([*pages, pages[_ASKED_AGAIN - 1]], 1):
            at = chance.randrange(len(page.paragraphs))
            asked, onward = page.paragraphs[at], page.paragraphs[at:] + page.paragraphs[:at]
            answer = _answer([each.text for each in onward], [page], _ANSWERS[turn - 1])
            question = chance.choice(asked.questions)
            exchanges.append(
                Exchange(question, answer, page, asked.text, turn <= len(pages), turn in _RECALLS)
            )
        findings = [sentences(each.answer)[0] for each in exchanges[-9:]]
        exchanges.append(Exchange(_WRAP_UP, _answer(findings, pages, _ANSWERS[-1])))
    return exchanges


def sentences(text):
    return _SENTENCE_END.split(text)


def _about_papers(site, chance):
    """Each paper is fetched for one question, asked a second at once, and a third after the next paper."""
    held_out = long_papers()[1::2]  # the ranking was fitted on the others
    papers = chance.sample([each for each in held_out if len(each.questions) >= 3], _PAPERS)
    pages = [Page(f"{site}/paper{number}", paper.text) for number, paper in enumerate(papers, 1)]
    exchanges, postponed = [], []
    for paper, page in zip(papers, pages, strict=True):
        first, second, third = (_real(asked, page) for asked in chance.sample(paper.questions, 3))
        exchanges += [replace(first, fetches=True), second, *postponed]
        postponed = [third]
    findings = [sentences(each.answer)[0] for each in exchanges]
    return [*exchanges, *postponed, Exchange(_WRAP_UP, _answer(findings, pages, _ANSWERS[-1]))]


def _real(asked, page):
    paragraphs = asked.evidence[0]
    answer = _answer(paragraphs, [page], min(_PAPER_ANSWER, count(" ".join(paragraphs))))
    return Exchange(asked.question, answer, page, paragraphs[0], asked=asked)


def _paragraphs():
    with ARTICLES.open(encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            asked = {}
            for each in article["questions"]:
                asked.setdefault(tuple(each["paragraph"]), []).append(each["question"].strip())
            for (start, end), questions in sorted(asked.items()):
                text = " ".join(article["text"][start:end].split())
                yield Paragraph(article["title"], text, tuple(questions))


def _page(supply, tokens, site, turn):
    taken = _filling(supply, tokens, lambda paragraph: count(paragraph.text))
    slug = re.sub(r"\W+", "_", taken[0].title, flags=re.ASCII).strip("_")
    text = "\n\n".join([f"# {taken[0].title}", *(each.text for each in taken)])
    return Page(f"{site}/turn{turn}/{slug}", text, tuple(taken))


def _answer(texts, pages, tokens):
    """The page's own sentences, so that it has as many figures as the page has, and then its sources."""
    references = "\n".join(f"[{number}] {page.url}" for number, page in enumerate(pages, 1))
    supply = cycle(sentence for text in texts for sentence in sentences(text))
    return f"{' '.join(_filling(supply, tokens - count(references), count))} [1]\n\n{references}"


def _filling(supply, tokens, size):
    """Stops when one more, of the mean size, would land further from `tokens`."""
    taken, spent = [], 0
    while not taken or spent + spent / len(taken) / 2 < tokens:
        taken.append(next(supply))
        spent += size(taken[-1])
    return taken

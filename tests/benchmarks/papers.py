"""QASPER's papers as Markdown, each with the questions whose evidence is in its paragraphs."""

import gzip
import json
import re
from dataclasses import dataclass
from functools import cache

from agent.text.tokens import count
from tests.shared_data import DATA

PAPERS = DATA / "qa" / "qasper-dev.jsonl.gz"
_LONG = 5_000  # tokens
_SENT = 0.8  # of a paragraph's four-word shingles


@dataclass(frozen=True)
class Asked:
    question: str
    evidence: tuple[tuple[str, ...], ...]  # each annotator's paragraphs

    def is_covered_by(self, sent):
        """Whether all of any one annotator's paragraphs were sent."""
        held = _shingles(sent)

        def is_sent(paragraph):
            own = _shingles(paragraph)
            return len(own & held) >= _SENT * len(own) if own else paragraph in sent

        return any(all(map(is_sent, paragraphs)) for paragraphs in self.evidence)


@dataclass(frozen=True)
class Paper:
    title: str
    text: str
    questions: tuple[Asked, ...]


@cache
def long_papers():
    with gzip.open(PAPERS) as lines:
        papers = [_paper(json.loads(line)) for line in lines]
    return [paper for paper in papers if paper.questions and count(paper.text) > _LONG]


def _paper(record):
    blocks, above = [f"# {record['title']}"], []
    for paragraph in record["paragraphs"]:
        path = (paragraph["section"] or "").split(" ::: ")
        blocks += [
            f"{'#' * (depth + 2)} {title}"
            for depth, title in enumerate(path)
            if title and path[: depth + 1] != above[: depth + 1]
        ]
        blocks.append(paragraph["text"])
        above = path
    questions = []
    for each in record["questions"]:
        evidence = tuple(
            tuple(record["paragraphs"][index]["text"] for index in answer["evidence"])
            for answer in each["answers"]
            if answer["evidence"]
            and not (answer["unanswerable"] or answer["needs_float"] or answer["unmatched"])
        )
        if evidence:
            questions.append(Asked(each["question"], evidence))
    return Paper(record["title"], "\n\n".join(blocks), tuple(questions))


def _shingles(text):
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))

"""How often all the evidence for a real question about a long paper reaches the model.

    python -m tests.benchmarks.qasper [N]

takes every Nth paper (default 1).
"""

import asyncio
import sys
from statistics import mean

from agent.accounting.limits import Limits
from agent.embedding.embedder import Embedder
from agent.embedding.vectors import Vectors, forget_results
from agent.evidence.excerpt import excerpt
from agent.text.tokens import clip, count
from tests.benchmarks.embedder import Remembering, running, scratch_home
from tests.benchmarks.papers import PAPERS, long_papers
from tests.benchmarks.retrieval import page, recall_over

_SHELF = 20  # papers that one recall searches


def first_views(papers, vectors):
    """Each question meets its paper as if it had just been fetched."""
    for paper in papers:
        result = page(paper.text)
        for asked in paper.questions:
            forget_results()
            yield paper, asked, (excerpt(result, asked.question, Limits().excerpt, vectors) or paper).text


async def recalls(papers, embedder, folder, *, names_paper):
    """The questions seldom say which paper they are about. A model that knows would give its id."""
    trials = []
    for first in range(0, len(papers), _SHELF):
        shelf = (papers + papers)[first : first + min(_SHELF, len(papers))]
        async with recall_over([each.text for each in shelf], embedder, folder) as recall:
            for number, paper in enumerate(papers[first : first + _SHELF], 1):
                for asked in paper.questions:
                    found = await recall.run({"query": asked.question, "id": f"r{number}" * names_paper})
                    trials.append((paper, asked, found.text))
    return trials


def report(name, trials):
    covered = mean(asked.is_covered_by(sent) for _, asked, sent in trials)
    sizes = [(count(sent), count(paper.text)) for paper, _, sent in trials]
    tokens, share = mean(sent for sent, _ in sizes), mean(sent / whole for sent, whole in sizes)
    print(f"| {name} | {len(trials)} | {covered:.1%} | {tokens:,.0f} | {share:.1%} |", flush=True)


async def main(papers, folder):
    print(f"### {len(papers)} papers of over 5,000 tokens\n")
    print("| The model gets | Questions | All the evidence | Mean tokens | Share of the paper |")
    print("|---|--:|--:|--:|--:|")
    async with running(Remembering()) as embedder:
        views = list(first_views(papers, Vectors(embedder)))
        report("The excerpt", views)
        held_out = set(long_papers()[1::2])
        if unseen := [each for each in views if each[0] in held_out]:
            report("The same, on the odd-numbered papers", unseen)
        report("The excerpt, by words alone", list(first_views(papers, None)))
        openings = [(paper, asked, clip(paper.text, count(sent))) for paper, asked, sent in views]
        report("As many tokens from the paper's start", openings)
        for name, each in (("", embedder), (", by words alone", Embedder())):
            report(
                f"One recall across twenty papers{name}",
                await recalls(papers, each, folder, names_paper=False),
            )
        report("One recall that names the paper", await recalls(papers, embedder, folder, names_paper=True))


if __name__ == "__main__":
    if not PAPERS.is_file():
        print("Skipped: QASPER (../shared/data/qa/qasper-dev.jsonl.gz) is absent.")
    else:
        with scratch_home() as home:
            asyncio.run(main(long_papers()[:: int(sys.argv[1]) if sys.argv[1:] else 1], home))

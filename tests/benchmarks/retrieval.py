"""How often the answer to a question reaches the model: in an excerpt, in one recall, in one document search.

    python -m tests.benchmarks.retrieval [N]

asks every Nth question (default 1). "Answer" counts the marked answer with 40 characters on each side, within
its paragraph, so that the same words elsewhere do not count. "Paragraph" counts that whole paragraph.
"""

import asyncio
import json
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from agent.accounting.limits import Limits
from agent.embedding.embedder import Embedder
from agent.embedding.vectors import Vectors, forget_results
from agent.evidence.excerpt import excerpt
from agent.history.entries import Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from agent.text.tokens import clip, count
from agent.tools.recall import Recall
from agent.tools.search_docs import SearchDocs
from store import passages
from store.database import Database
from store.documents.corpus import Corpus
from tests.agent.retrieval.listening import reader
from tests.benchmarks.embedder import Remembering, running, scratch_home
from tests.shared_data import DATA

CALL = ToolCall("c", "fetch_page", "{}")
LANGUAGES = {"zh": "Chinese", "de": "German", "ar": "Arabic"}


@dataclass
class Case:
    question: str
    paragraph: str
    answer: str


def case(question, paragraph, start, answer):
    return Case(question, paragraph.strip(), paragraph[max(start - 40, 0) : start + len(answer) + 40].strip())


def squad():
    """Each article's text, with its cases."""
    for line in (DATA / "qa" / "articles.jsonl").read_text(encoding="utf-8").splitlines():
        text, questions = (article := json.loads(line))["text"], article["questions"]
        spans = [(each, *each["paragraph"]) for each in questions]
        yield (
            text,
            [case(q["question"], text[a:b], q["answer_start"] - a, q["answers"][0]) for q, a, b in spans],
        )


def xquad(language):
    for article in json.loads((DATA / "qa" / f"xquad.{language}.json").read_text(encoding="utf-8"))["data"]:
        cases = [
            case(each["question"], paragraph["context"], answer["answer_start"], answer["text"])
            for paragraph in article["paragraphs"]
            for each in paragraph["qas"]
            for answer in each["answers"][:1]
        ]
        yield "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"]), cases


def page(text, number=1):
    return Result(f"r{number}", CALL, text, (Source(f"https://example.org/wiki/{number}", "An article"),))


def joined(articles):
    return "\n\n".join(text for text, _ in articles)


def all_cases(articles):
    return [each for _, cases in articles for each in cases]


def within_174k(articles):
    """Each article in the middle of the others, which are repeated if they are too few."""
    for index, (text, cases) in enumerate(articles):
        others = clip(joined((articles[:index] + articles[index + 1 :]) * 2), 174_000 - count(text))
        middle = others.find("\n\n", len(others) // 2)
        yield f"{others[:middle]}\n\n{text}{others[middle:]}", cases


async def report(name, trials):
    """Each trial is a case, and a function from its question to what the model gets."""
    answers, paragraphs, seconds = 0, 0, []
    for each, retrieve in trials:
        started = time.process_time()
        sent = await retrieve(each.question)
        seconds.append(time.process_time() - started)
        answers += each.answer in sent
        paragraphs += each.paragraph in sent
    total = len(seconds)
    shares = f"{answers / total:.1%} | {paragraphs / total:.1%}"
    print(f"| {name} | {total:,} | {shares} | {median(seconds) * 1000:.0f} |", flush=True)


async def excerpts(name, articles, every, embedder, limit=None):
    def of(result):
        async def retrieve(question):
            forget_results()
            return (excerpt(result, question, limit or Limits().excerpt, Vectors(embedder)) or result).text

        return retrieve

    pages = [(of(page(text)), cases) for text, cases in articles]
    await report(name, [(each, retrieve) for retrieve, cases in pages for each in cases][::every])


async def searches(name, tool, cases):
    async def retrieve(question):
        return (await tool.run({"query": question})).text

    await report(name, [(each, retrieve) for each in cases])


@asynccontextmanager
async def recall_over(texts, embedder, folder):
    """`recall` in a conversation that has fetched those pages, and has had time to embed them."""
    log = Log()
    database = await Database.open(Path(tempfile.mkdtemp(dir=folder), "recall.db"))
    try:
        for number, text in enumerate(texts, 1):
            Vectors(embedder).learn_whole(text)
            for entry in (Question("Read this."), Reply(AssistantMessage("", (CALL,))), page(text, number)):
                async with database.transaction() as connection:
                    await passages.insert(connection, 1, passages.prepare(len(log.entries), entry))
                log.append(entry)
        yield Recall(reader(log, embedder=embedder), passages.Passages(database, lambda: 1))
    finally:
        await database.close()


async def largest_page(articles):
    """The wait for an excerpt with the model just started and no vectors, beside the wait with words."""
    text, cases = next(within_174k(articles))
    result, seconds = page(text), []
    forget_results()
    async with running(Embedder(is_wanted=True)) as embedder:
        for vectors in (Vectors(embedder), None):
            started = time.perf_counter()  # the model runs in another process
            excerpt(result, cases[0].question, Limits().excerpt, vectors)
            seconds.append(time.perf_counter() - started)
    print(f"An excerpt of 174,000 tokens takes {seconds[0]:.1f} s, or {seconds[1]:.1f} s by words alone.")


async def documents(articles, every, folder):
    """1,000 files of seven paragraphs each. Every paragraph is in several files."""
    paragraphs = joined(articles).split("\n\n") * 10
    folder.mkdir()
    size = sum(
        (folder / f"{number}.md").write_bytes("\n\n".join(paragraphs[number * 7 :][:7]).encode())
        for number in range(1_000)
    )
    index = Corpus(Embedder(), [str(folder)])
    seconds = []
    for _ in range(2):
        started = time.process_time()
        await index.refresh(lambda done, total: None)
        seconds.append(time.process_time() - started)
    await searches(
        "search_docs, 1,000 files, by words", SearchDocs(reader(), index), all_cases(articles)[::every]
    )
    await index.close()
    stored = sum(each.stat().st_size for each in folder.parent.glob("cache/documents/*"))
    print(
        f"\n1,000 files ({size / 1e6:.1f} MB) are indexed in {seconds[0]:.1f} CPU seconds, and checked "
        f"again in {seconds[1]:.2f}. Their index, which includes their text, takes {stored / 1e6:.1f} MB."
    )


async def main(every, folder):
    english = list(squad())
    translated = {name: list(xquad(language)) for language, name in LANGUAGES.items()}
    print("| Measure | Questions | Answer | Paragraph | Median CPU ms |\n|---|--:|--:|--:|--:|")
    async with running(Remembering()) as embedder:
        await excerpts("Excerpt, English article", english, every, embedder)
        await excerpts(
            "Excerpt, article within 174k tokens", list(within_174k(english)), every * 10, embedder
        )
        await excerpts("Excerpt of 200 tokens, English article", english, every * 5, embedder, limit=200)
        for name, articles in translated.items():
            as_one = [(joined(articles), all_cases(articles))]
            await excerpts(f"Excerpt, all {name} articles as one page", as_one, every * 5, embedder)
        for name, articles in {"English": english, **translated}.items():
            async with recall_over([text for text, _ in articles], embedder, folder) as recall:
                await searches(f"Recall, {name}", recall, all_cases(articles)[::every])
    await documents(english, every * 10, folder / "documents")
    await largest_page(english)


if __name__ == "__main__":
    with scratch_home() as home:
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1, home))

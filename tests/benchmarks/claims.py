"""How the marks of words alone compare with people's judgements, what the judge is sent, and the time taken.

    python -m tests.benchmarks.claims

The rules were chosen on half of the sources. The other half is the one to quote.
"""

import json
import random
import time
from collections import defaultdict

from agent.claims.checking import check, check_latest
from agent.claims.matching.meaning import Nearness
from agent.embedding.embedder import Embedder
from agent.history.entries import Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from agent.text.tokens import count
from agent.verifying.evidence import Evidence
from agent.verifying.prompt import cases as judge_cases
from tests.benchmarks.claims_data import attributions, changes, is_held_out, records, sentences_with_sources
from tests.shared_data import DATA

TARGETS = {
    "✓, of supported claims": "at least 50%",
    "✓, of unsupported claims": "at most 10%",
    "✗, of supported claims": "at most 5%",
    "✓, of sentences with one thing changed": "at most 3%",
    "WiCE: the judge is sent a marked sentence": "at least 97%",
}


def page(text, number):
    url = f"https://example.org/{number}"
    call = ToolCall(f"c{number}", "fetch_page", json.dumps({"url": url}))
    return Result(f"r{number}", call, text, (Source(url),), tokens=len(text) // 4)


def page_of(case, number):
    return page("\n\n".join(case["evidence"]), number)


def cited(claim, number):
    return f"{claim.rstrip('. ')} [{number}]."


def listed(numbers):
    return "\n\nSources:\n" + "\n".join(f"[{number}] https://example.org/{number}" for number in numbers)


def status(claim, source):
    """The last sentence is the one that cites, should the claim be cut into several."""
    claims = check(cited(claim, 1) + listed([1]), [page(source, 1)]).claims
    return claims[-1].status if claims else "partial"


def judged_by_people(held_out):
    for case in attributions(held_out):
        found, label = (
            status(case["claim"], case["source"]),
            "supported" if case["supported"] else "unsupported",
        )
        prefix = "ExpertQA: " if case["set"] == "ExpertQA" else ""
        yield f"{prefix}✓, of {label} claims", found == "matched"
        yield f"{prefix}✗, of {label} claims", found == "unmatched"


def changed(held_out):
    for sentence, source in sentences_with_sources(held_out):
        yield "✓, of sentences as they stand", status(sentence, source) == "matched"
        for kind, claim in changes(sentence, source, random.Random(sentence)):
            found = status(claim, source)
            yield "✓, of sentences with one thing changed", found == "matched"
            yield f"✓, of sentences with one thing changed: a {kind}", found == "matched"
            yield "✗, of sentences with one thing changed", found == "unmatched"


def sent_to_judge(held_out, sizes):
    """By words alone: the embedding model can only add passages."""
    for case in records("wice"):
        marked = [case["evidence"][index].strip() for each in case["supporting_sentences"] for index in each]
        source = page_of(case, 1)
        if is_held_out(source.text) != held_out or case["label"] == "not_supported" or not any(marked):
            continue
        ask(log := Log(), [source], cited(case["claim"], 1) + listed([1]))
        end = log.turns[-1].end
        sent = judge_cases(Evidence(log, end, Nearness(Embedder())), end, 100_000)[-1]
        sizes.append(count(sent.text))
        shown = [each.part.span.of(source.text) for each in sent.exhibits]
        yield (
            "WiCE: the judge is sent a marked sentence",
            any(one in each for one in marked if one for each in shown),
        )


def accuracy():
    found, sizes = defaultdict(lambda: ([], [])), []
    for held_out in (False, True):
        for name, outcome in (
            *judged_by_people(held_out),
            *changed(held_out),
            *sent_to_judge(held_out, sizes),
        ):
            found[name][held_out].append(outcome)
    print("| By words alone | Held out | Of | Fitted on | Target |\n|---|--:|--:|--:|--:|")
    for name, (fitted, held) in sorted(found.items()):
        shares = (f"{sum(each) / len(each):.1%}" for each in (held, fitted))
        print(f"| {name} | {next(shares)} | {len(held)} | {next(shares)} | {TARGETS.get(name, '')} |")
    print(f"\nThe judge is sent {sum(sizes) // len(sizes)} tokens a claim.")


def ask(log, results, answer):
    """The CPU seconds that checking the answer takes."""
    calls = [Reply(AssistantMessage("", tuple(each.call for each in results)))] * bool(results)
    for entry in (Question("Well?"), *calls, *results, Reply(AssistantMessage(answer))):
        log.append(entry)
    started = time.process_time()
    log.append(check_latest(log))
    return time.process_time() - started


def speed(cases):
    pages = [page_of(case, number) for number, case in enumerate(cases, 1)]
    report = "\n\n".join(cited(case["claim"], number) for number, case in enumerate(cases[:40], 1))
    report += listed(range(1, 41))
    pick, log = random.Random(0), Log()
    rows = (f"{row},{pick.randint(1, 99_999)},{pick.uniform(0, 999):.2f},depot" for row in range(200_000))
    trials = {
        "40 claims that cite 40 pages": ask(Log(), pages[:40], report),
        f"The same, with {len(pages) - 40} more pages read": ask(Log(), pages, report),
        "A computed figure after a 5 MB CSV": ask(
            log, [page("\n".join(rows), 1)], "The sum is 9,876,543,219."
        ),
        "Another, in the next turn": ask(log, [], "The mean is 49,382.7161."),
    }
    print("\n| Checking | CPU seconds |\n|---|--:|")
    for name, seconds in trials.items():
        print(f"| {name} | {seconds:.3f} |")


if __name__ == "__main__":
    if DATA.is_dir():
        accuracy()
        speed(records("wice"))
    else:
        print("Skipped: third-party data (../shared/data) is absent.")

"""How often a cited claim is marked `matched`, beside what people made of it in WiCE; and how long it takes.

    python -m tests.benchmarks.claims

Each claim is an answer that cites its page, with one other page read as well. The checker's rules and
thresholds were chosen on these claims, so expect other claims to do a little worse.
"""

import gzip
import json
import random
import re
import time
from collections import defaultdict

from agent.claims.checking import check, check_latest
from agent.history.entries import Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from tests.shared_data import DATA

ROWS = {
    "supported": "Matched, of claims that people judged supported",
    "partially_supported": "Matched, of those partly supported",
    "not_supported": "Matched, of those not supported",
    "wrong page": "Matched, when cited to another page that was also read",
    "passage": "The passage includes a sentence that people marked",
    "changed": "A supported claim is not matched once a number is changed",
    "newly caught": "The same, of those that were matched before",
    "swapped": "The same, when the new number is another of that page's",
}
TARGETS = {
    "supported": "at least 80%",
    "partially_supported": "at most 35%",
    "not_supported": "at most 10%",
    "wrong page": "at most 1%",
    "passage": "at least 90%",
}
NUMBER = re.compile(r"(?<![\w.,-])\d+(?![\w]|[.,]\d)")


def wice():
    with gzip.open(DATA / "qa" / "wice-dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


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


def checked(claim, number, pages):
    """The last sentence is the one that cites, should the claim be cut into several."""
    return check(cited(claim, number) + listed([number]), pages).claims[-1]


def shows_marked(case, claim, text):
    shown = [text[each.start : each.end] for each in claim.passages]
    marked = [case["evidence"][index].strip() for each in case["supporting_sentences"] for index in each]
    return any(one in other or other in one for one in shown for other in marked if other)


def changes(claim, text, pick):
    """The claim with one number changed: to one nearby, and to one of the same length from the page."""
    if not (numbers := list(NUMBER.finditer(claim))):
        return
    number = pick.choice(numbers)
    others = sorted(
        {each for each in NUMBER.findall(text) if len(each) == len(number[0]) and each not in claim}
    )
    for name, new in (("changed", [str(int(number[0]) + pick.randint(1, 9))]), ("swapped", others)):
        if new:
            yield name, claim[: number.start()] + pick.choice(new) + claim[number.end() :]


def outcomes(case, other, pick):
    pages = [page_of(case, 1), page_of(other, 2)]
    claim = checked(case["claim"], 1, pages)
    is_matched = claim.status == "matched"
    yield case["label"], is_matched
    yield "wrong page", checked(case["claim"], 2, pages).status == "matched"
    if case["label"] != "not_supported" and any(case["supporting_sentences"]):
        yield "passage", shows_marked(case, claim, pages[0].text)
    for name, changed in changes(case["claim"], pages[0].text, pick) if case["label"] == "supported" else ():
        is_caught = checked(changed, 1, pages).status != "matched"
        if name == "changed":
            yield name, is_caught
        if is_matched:
            yield "newly caught" if name == "changed" else name, is_caught


def accuracy(cases):
    found = defaultdict(list)
    for index, case in enumerate(cases):
        others = [each for each in cases if each["evidence"] != case["evidence"]]
        pick = random.Random(index)
        for name, outcome in outcomes(case, pick.choice(others), pick):
            found[name].append(outcome)
    print("| WiCE | Share | Of | Target |\n|---|--:|--:|--:|")
    for name, label in ROWS.items():
        share = sum(found[name]) / len(found[name])
        print(f"| {label} | {share:.1%} | {len(found[name])} | {TARGETS.get(name, '')} |")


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
        accuracy(wice())
        speed(wice())
    else:
        print("Skipped: third-party data (../shared/data) is absent.")

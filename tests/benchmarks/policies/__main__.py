import argparse
from urllib.parse import urlsplit

from agent.embedding.vectors import forget_results
from agent.policies import POLICIES
from tests.benchmarks.embedder import scratch_home
from tests.benchmarks.papers import PAPERS
from tests.benchmarks.policies import conversations, ours, rivals
from tests.fakes.web import FakeWeb, Reply

_COLUMNS = (
    "Policy",
    "Requests (folds)",
    "Further reads",
    "First-request tokens",
    "All input tokens",
    "No cache",
    "Warm cache",
    "URLs",
    "Figures",
    "Figures outside answers",
    "Passages",
)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.policies")
    parser.add_argument("--only", choices=conversations.NAMES, help="one conversation")
    parser.add_argument("--seed", type=int, default=0, help="other pages and questions")
    arguments = parser.parse_args()
    if not conversations.ARTICLES.is_file() or not PAPERS.is_file():
        print("Skipped: the third-party articles and papers (../shared/data/qa) are absent.")
        return
    with scratch_home():
        _compare([arguments.only] if arguments.only else conversations.NAMES, arguments.seed)


def _compare(names, seed):
    if missing := rivals.missing():
        print(f"Other libraries are skipped. The `bench` extra installs them: {', '.join(missing)}.\n")
    ratios, errors = [], []
    for name in names:
        with FakeWeb() as web:
            exchanges = conversations.build(name, web.url(""), seed)
            for page in (each.page for each in exchanges if each.fetches):
                web.routes[urlsplit(page.url).path] = Reply(
                    page.text.encode(), "text/markdown; charset=utf-8"
                )
            forget_results()  # `evidence` goes first, so that it finds no vectors made by the others
            runs = {policy: ours.run(policy, exchanges) for policy in sorted(POLICIES, key="evidence".__ne__)}
            runs = {policy: runs[policy] for policy in POLICIES}
            others = {} if missing else {label: run(exchanges) for label, run in rivals.RIVALS.items()}
        wire = {policy: figures for policy, (figures, _) in runs.items()}
        rows = {f"`{policy}`": figures for policy, figures in wire.items()} | others
        _table(name, _COLUMNS, [_row(*each) for each in rows.items()])
        ratios.append([name, *_ratios(wire)])
        errors.append([name, *(_replay_error(policy, *run) for policy, run in runs.items())])
    over = ("First requests, over `all`", "All input, over the best other", "Warm cache, over the best other")
    _table("`evidence` against the other policies", ("Conversation", *over), ratios)
    _table("Replay against the wire: all input / warm dollars", ("Conversation", *POLICIES), errors)


def _row(label, figures):
    return [
        label,
        f"{figures.requests} ({figures.folds})",
        str(figures.further_reads),
        f"{figures.first:,}",
        f"{figures.input:,}",
        f"${figures.uncached:.3f}",
        f"${figures.warm:.3f}",
        *map(str, (figures.urls, figures.cited, figures.cited_outside_answers, figures.passages)),
    ]


def _ratios(wire):
    yield f"{wire['evidence'].first / wire['all'].first:.1%}"
    for name in ("input", "warm"):
        others = {policy: getattr(figures, name) for policy, figures in wire.items()}
        own, best = others.pop("evidence"), min(others, key=others.get)
        yield f"{own / others[best]:.3f} (`{best}`)"


def _replay_error(policy, figures, whole):
    run = ours.replayed(whole, policy)
    return f"{run.input / figures.input - 1:+.1%} / {run.warm / figures.warm - 1:+.1%}"


def _table(title, header, rows):
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print(f"### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()

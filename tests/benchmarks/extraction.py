"""How much of a page's main text is kept, and how much clutter: `python -m tests.benchmarks.extraction`."""

import json
import re
from collections import Counter
from statistics import mean, median

from agent.reading.extract import extract
from agent.text.tokens import count
from tests.shared_data import DATA

PAGES = DATA / "pages"
_ANYWHERE = "https://example.org/page"
_LINKS = re.compile(r"\n *(> )*Links: .*| <http\S+>")


def read_pages():
    """Each page's labels, with the text that was extracted from its bytes and its address."""
    labelled = json.loads((PAGES / "expected.json").read_text(encoding="utf-8"))
    return [
        (
            page,
            extract(
                (PAGES / page["file"]).read_bytes(), content_type="text/html", url=page["url"] or _ANYWHERE
            ).text,
        )
        for page in labelled
    ]


def snippet_scores(pages):
    """Precision, recall and F1 over the snippets that must and must not appear."""
    wanted = [_letters(s) in _letters(text) for page, text in pages for s in page.get("with", ())]
    clutter = [_letters(s) in _letters(text) for page, text in pages for s in page.get("without", ())]
    return _scores(sum(wanted), sum(wanted) + sum(clutter), len(wanted))


def _shingle_scores(expected, text):
    wanted, found = _shingles(expected), _shingles(_LINKS.sub("", text))
    return _scores((wanted & found).total(), found.total(), wanted.total())


def _scores(right, found, wanted):
    return right / max(found, 1), right / wanted, 2 * right / (found + wanted)


def _letters(text):
    return re.sub(r"[\W_]+", "", text.lower())


def _shingles(text):
    words = re.findall(r"[^\W_]+", text.lower())
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def _print_row(name, pages, scores):
    print(f"| {name} | {pages} | " + " | ".join(f"{score:.3f}" for score in scores) + " |")


def main():
    pages = read_pages()
    print("| Labels | Pages | Precision | Recall | F1 |\n|---|--:|--:|--:|--:|")
    _print_row("Snippets (trafilatura)", sum("with" in page for page, _ in pages), snippet_scores(pages))
    for name in ("zyte", "readability"):
        scores = [_shingle_scores(page["text"], text) for page, text in pages if page["set"] == name]
        _print_row(f"Whole text ({name})", len(scores), map(mean, zip(*scores, strict=True)))
    fenced = ["```" in text for page, text in pages if page["has_pre"]]
    print(f"\n{sum(fenced)} of {len(fenced)} pages with a `<pre>` have a code fence.")
    added = sorted(count(text) / count(_LINKS.sub("", text)) - 1 for _, text in pages)
    print(f"Links add {median(added):.0%} to the median page's tokens, and {added[-1]:.0%} at most.")


if __name__ == "__main__":
    main()

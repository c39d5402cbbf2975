import json
import re

import pytest

from agent.embedding.vectors import Vectors
from agent.evidence.excerpt import excerpt as rendition
from agent.retrieval.matches import Matcher
from agent.text.outline import Outline
from agent.text.passages import passages
from agent.text.tokens import count
from tests.agent.embedding.thesaurus import Thesaurus, english
from tests.agent.evidence.samples import URL, buried, filler, page, result

NEEDLE = "The lighthouse keeper earned 412 crowns a year."


def excerpt(*arguments):
    return (made := rendition(*arguments)) and made.text


def test_errors_and_results_that_fit_get_no_excerpt():
    assert excerpt(page("Short."), "What?", 200) is None
    assert excerpt(result(filler(50), is_error=True), "What?", 200) is None


@pytest.mark.parametrize("limit", [200, 700, 3000])
def test_the_excerpt_has_the_answer_the_source_and_the_way_to_more(limit):
    text = excerpt(page(buried(NEEDLE)), "What did lighthouse keepers earn?", limit)
    assert count(text) <= limit
    for part in (NEEDLE, "r1", URL, "Annual report", "recall"):
        assert part in text


def test_the_calls_own_query_counts_too():
    assert NEEDLE in excerpt(page(buried(NEEDLE), query="lighthouse keeper"), "Look into it", 300)


def test_what_is_shown_and_what_is_left_out_make_up_the_page():
    whole = buried(NEEDLE)
    body = excerpt(page(whole), "lighthouse", 1500).partition("]\n")[2]
    rebuilt = re.sub(r"\n?\[left out: (\d+)-(\d+)\]\n?", lambda gap: whole[int(gap[1]) : int(gap[2])], body)
    assert rebuilt == whole


@pytest.mark.parametrize("question", ["Summarise this", "总结一下", f"Tell me about {URL}", "river", ""])
def test_a_broad_question_gets_the_whole_page_covered(question):
    whole = filler(600)
    gaps = re.findall(r"left out: (\d+)-(\d+)", excerpt(page(whole), question, 3000))
    assert max(int(end) - int(start) for start, end in gaps) < len(whole) / 7


def test_gaps_in_a_pdf_name_their_pages():
    whole = "\n\n".join(f"[Page {number}]\n{filler(3, number)}" for number in range(1, 31))
    assert re.search(r"left out: \d+-\d+, pages \d+-\d+", excerpt(page(whole), "Summarise", 600))


def test_the_outline_stays_small_and_its_offsets_lead_to_the_headings():
    whole = "".join(f"\n\n## Part {number}\n\n{filler(1, number)}" for number in range(400))
    outline = re.search(r"Outline: (.*)\]", excerpt(page(whole), "Summarise", 3000))[1]
    assert count(outline) <= 200
    for title, offset in re.findall(r"(Part \d+) @(\d+)", outline):
        assert whole.startswith(f"## {title}\n", int(offset))


@pytest.mark.parametrize(
    "text",
    [" " * 100_000, "x" * 50_000, "<|endoftext|>" * 2000, "长城" * 5000, "\ud800 a" * 3000],
    ids=["spaces", "one word", "special token", "no punctuation", "surrogates"],
)
def test_any_text_fits_the_limit(text):
    assert 0 < count(excerpt(result(text), "长城 x?", 200)) <= 200


def test_a_record_is_found_in_one_long_line_of_json():
    rows = [{"id": number, "name": "zanzibar" if number == 1500 else "other"} for number in range(3000)]
    assert '"id": 1500, "name": "zanzibar"' in excerpt(result(json.dumps(rows)), "Which is Zanzibar?", 600)


def test_only_a_broad_question_fills_the_excerpt_with_samples():
    source = page(buried(NEEDLE))
    assert count(excerpt(source, "What did lighthouse keepers earn?", 3000)) < 1700
    assert count(excerpt(source, "Summarise this", 3000)) > 2700


def ranked(text, question):
    matcher = Matcher(text, list(passages(text)), Outline(text), [question])
    return [span.of(text) for span in matcher.best(Vectors(Thesaurus()), len(text)).passages]


def test_a_passage_with_none_of_the_questions_words_is_found_by_its_meaning():
    text = excerpt(page(english(90, NEEDLE)), "Beacon wages?", 1_000, Vectors(Thesaurus()))
    assert NEEDLE in text and "match is weak" not in text


def test_a_sentence_that_runs_over_the_end_of_a_page_is_finished():
    opening = f"{'It was a long time ago, as is well known. ' * 5}The lighthouse keeper earned"
    whole = f"[Page 1]\n{english(40)}\n\n{opening}\n\n[Page 2]\nno more than 412 crowns. {english(40)}"
    first, second, *_ = ranked(whole, "beacon wages")
    assert "keeper earned" in first and "412 crowns" in second


@pytest.mark.parametrize(
    ("question", "first"), [("The beacon?", NEEDLE), ("Who paid for the beacon?", "Board")]
)
def test_back_matter_gives_way_unless_it_is_asked_for(question, first):
    thanks = "The Lighthouse Board gave its money." + " It had no say in the study." * 6
    assert first in ranked(f"## Results\n\n{english(20, NEEDLE)}\n\n## Funding\n\n{thanks}", question)[0]


def test_a_note_of_what_could_not_be_read_is_kept():
    note = "[Note: Pages 3-9 are scans, with no text.]"
    assert note in excerpt(page(f"{note}\n\n{buried(NEEDLE, NEEDLE)}"), "lighthouse by the river", 400)


@pytest.mark.parametrize("question", ["Summarise this paper", "What are the main findings?", "TL;DR please"])
def test_a_summary_gets_a_short_text_whole_and_a_long_ones_conclusion(question):
    sections = {"Results": english(200), "5. Conclusions": english(2, NEEDLE), "Notes": english(9)}
    whole = "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())
    assert excerpt(page(whole), question, count(whole) * 6 // 10) is None
    text = excerpt(page(whole), question, 1_500, Vectors(Thesaurus()))
    assert NEEDLE in text and "is broad" in text

import json
from dataclasses import replace

import pytest
from lxml import html
from markdown_it import MarkdownIt

from agent.claims.marking import Marked
from agent.errors import SatchelError
from agent.history.checks import Citation, Passage, Reference, TurnEnd
from agent.history.entries import Interjection, Question, Result
from agent.history.log import Log
from agent.history.records import Name, Record
from agent.history.sources import Source
from agent.research.briefs import objection
from store.codec import encode
from store.exporting import export
from store.upgrade import read_entry
from tests.checked import ANSWER, BLOG, PAPER, calling, claim, reading, run, saying, verified, weir

HOSTILE = [
    "List<int> and <script>alert(1)</script>",
    "an unclosed <!-- comment",
    "<img src=x onerror=alert(1)> ![x](https://evil.example/pixel.png)",
    "[click](javascript:alert(1)) <javascript:alert(1)>",
    "| a | b |\n|---|---|\n| `x | <script>` | y |",
    r"$\text{</math><script>alert(1)</script>} \href{javascript:alert(1)}{x}$",
    "```\n<script> in a fence that never closes",
]


def exported(log, form, **options):
    return export(log, "Rivers", 1_700_000_000, form, **options)


def two_turns():
    """Each answer has its own numbers: the paper is [2] in the first, and [3] in the second."""
    log, fetch = weir(), calling("fetch_page", url=BLOG.url)
    answer = "Trout live there [1]. Both say so [1, 3, pp. 1-3]."
    references = Reference("1", BLOG.url, "read", source=BLOG), Reference("3", "x", "read", source=PAPER)
    claims = (
        claim(answer, "Trout live there", "[1]", (0,), passages=(Passage("r2", 0, 6),)),
        claim(answer, "Both say so", "[1, 3, pp. 1-3]", (0, 1)),
    )
    for entry in (
        *(
            Question("And fish?", tokens=3),
            saying("", fetch),
            Result("r2", fetch, "Trout.", (BLOG,), tokens=2),
        ),
        *(saying(answer), TurnEnd((), claims, references)),
    ):
        log.append(entry)
    return log


@pytest.mark.parametrize("options", [{}, {"turns": "1"}])
def test_one_answer_has_one_list_with_its_own_numbers(options):
    text = exported(weir(), "md", **options)
    assert text.count("References") == text.count("10.9999/made.up") == 1
    assert (
        "- [2] Webb, Ann (2017), The weir, <https://a.example/weir>, <https://doi.org/10.1234/weir>" in text
    )
    assert "- [7] Smith (2016), doi:10.9999/made.up — never retrieved" in text
    assert "✗ Wrong, by words: “It was built in 1920” [2]. Another figure" in text


def test_a_report_takes_the_given_title_or_else_the_answers_or_the_conversations():
    titles = [{"turns": "1", "own_title": "Mine"}, {"turns": "1"}, {"turns": "2"}, {"turns": "all"}]
    first_lines = [exported(two_turns(), "md", **options).partition("\n")[0] for options in titles]
    assert first_lines == ["# Mine", "# Weirs", "# And fish?", "# Rivers"]


def test_several_turns_share_one_bibliography_and_are_renumbered():
    text = exported(two_turns(), "md", turns="1-2")
    assert "wide [1]. It was built in 1920 [1, p. 3]. Salmon pass it [2]." in text
    assert "Trout live there [3]. Both say so [3, 1, pp. 1-3]." in text
    assert text.count(PAPER.url) == 1
    assert "## How wide is the weir?\n\n### Weirs\n" in text
    assert "\n3. Fish of the river" in text


@pytest.mark.parametrize("turns", ["2,1", "last, 1", "2 1", "LAST;1-2", "2, 1 – 1"])
def test_turns_are_read_as_people_type_them(turns):
    text = exported(two_turns(), "md", turns=turns)
    assert [line for line in text.splitlines() if line.endswith("?")] == [
        "## And fish?",
        "## How wide is the weir?",
    ]


@pytest.mark.parametrize(
    "form, turns, cause",
    [
        ("md", "3", "no turn 3"),
        ("md", "2-1", "backwards"),
        ("html", "x", "does not name"),
        ("csv", "1", "whole"),
    ],
)
def test_a_bad_choice_of_turns_names_its_cause(form, turns, cause):
    with pytest.raises(SatchelError, match=cause):
        exported(two_turns(), form, turns=turns)


def test_each_citation_of_the_page_opens_its_passage():
    page = html.fromstring(exported(verified(), "html"))
    opened = [page.get_element_by_id(link.get("href")[1:]) for link in page.find_class("cite")]
    assert [each.findtext("blockquote") for each in opened] == [
        "The weir is 14 metres wide.",
        "It was built in 1902.",
        None,
    ]
    assert opened[1].findtext(".//mark") == "1920"
    assert "✗ Wrong, by small-model. Contradicted." in opened[0].text_content()


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_research_report_has_its_workers_sources_and_what_was_left_open(form):
    text = exported(run(), form, turns="last")
    shown = html.fromstring(text if form == "html" else MarkdownIt().render(text)).text_content()
    for expected in (
        *(
            "Attached: notes.pdf",
            "Added later: Mention <b>salmon</b>.",
            "Satchel told the model: Answer now.",
        ),
        *(
            "How this answer was made",
            "Task w1, edited by the user: Width and age",
            "Left open",
            "“Salmon” (w2), because <eels> ate the budget.",
            "worker w1 saw all",
        ),
    ):
        assert expected in shown
    assert form == "md" or "The weir is 14 metres wide." in shown


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_report_does_not_repeat_a_claim_that_was_taken_back(form):
    wrong = Marked(replace(weir().turns[0].end.claims[0], text="Eels fly."), "wrong", "")
    sent_back = Interjection(objection([wrong]), "satchel", is_objection=True)
    log = Log([*reading("Tell me."), saying("Eels fly [1]."), sent_back, saying("They swim."), TurnEnd()])
    text = exported(log, form, turns="last")
    assert "They swim." in text and "A draft was sent back once" in text
    assert "Eels fly" not in text


@pytest.mark.parametrize("form", ["md", "html"])
@pytest.mark.parametrize("text", HOSTILE)
def test_text_from_pages_and_models_stays_text(form, text):
    source, answer = (
        Source(f"javascript:{text}", text, record=Record(authors=(Name.parse(text),), doi=text)),
        f"Said [1].\n\n{text}",
    )
    said = replace(claim(answer, "Said", "[1]", (0,), "partial", (Passage("r1", 0, 99),), (text,)), text=text)
    end = TurnEnd((), (said,), (Reference("1", source.url, "read", text, source, ("r1",)),))
    log = Log([*reading(text, source, text), saying(answer), end, Question("The last turn", tokens=3)])
    written = exported(log, form, own_title=text)
    body = html.document_fromstring(
        written if form == "html" else MarkdownIt().enable("table").render(written)
    ).body
    assert not body.xpath("//script | //img | //comment() | //*[@onerror] | //int")
    assert all(href.startswith(("#", "https://")) for href in body.xpath("//@href"))
    assert "The last turn" in body.xpath("//h2/text()")


def test_sources_are_exported_for_a_reference_manager_without_the_invented_one():
    assert exported(weir(), "bib") == (
        "@article{webb2017weir,\n  author = {Webb, Ann},\n  title = {{The weir}},\n  year = {2017},\n"
        "  doi = {10.1234/weir},\n  url = {https://a.example/weir},\n}\n"
    )
    paper, blog = json.loads(exported(two_turns(), "csl"))
    assert (paper["author"], paper["issued"]) == (
        [{"family": "Webb", "given": "Ann"}],
        {"date-parts": [[2017]]},
    )
    assert blog == {"id": "fish", "type": "webpage", "title": BLOG.title, "URL": BLOG.url}


def test_a_title_cannot_end_its_bibtex_field_or_run_tex():
    source = Source(
        "https://a.example/}",
        r"}} \input{x} 5% @misc{y,",
        record=Record(authors=(Name.parse("Food and Drug Office"),)),
    )
    text = exported(Log(reading(source=source)), "bib")
    assert text.count("{") == text.count("}")
    assert r"\input" not in text
    assert "author = {{Food and Drug Office}}" in text


def test_a_turn_stored_without_claims_is_checked_for_its_export():
    stored = encode(TurnEnd((Citation("source", PAPER.url, "read", "r1"),)))
    log = Log([*reading(), saying(ANSWER), read_entry(*stored, 1, Log())])
    text = exported(log, "md")
    assert text.count("References") == 1
    assert "- [7] Smith (2016)" in text
    assert "the source has “1902”, not “1920”" in text


def test_a_tools_own_output_is_no_source_for_a_reference_manager():
    call = calling("notes__search", query="weir")
    log = Log([*reading(), saying("", call), Result("r2", call, "Wide.", (Source(call.name),), tokens=2)])
    assert [item["title"] for item in json.loads(exported(log, "csl"))] == [PAPER.title]

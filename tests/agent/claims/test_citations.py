import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.history.sources import Source
from agent.text.addresses import same_source
from tests.agent.evidence.samples import URL, buried, checked, hits, page, result


def statuses(*arguments, **options):
    return {each.text: each.status for each in checked(*arguments, **options)}


def test_sources_are_read_seen_or_never_retrieved():
    results = (
        page("It links to https://example.org/linked.", id="r1"),
        hits([URL, "https://example.org/hit"], id="r2"),
        result("403", id="r3", is_error=True, url="https://example.org/failed"),
    )
    answer = (
        f"[A]({URL}/#top), example.org/hit (<https://example.org/failed>), **https://example.org/linked**."
    )
    assert statuses(answer, *results) == {
        f"{URL}/#top": "read",
        "example.org/hit": "seen",
        "https://example.org/failed": "never_retrieved",
        "https://example.org/linked": "never_retrieved",
    }


@pytest.mark.parametrize(
    ("cited", "fetched"),
    [
        ("http://WWW.Example.org/a/?utm_source=x#b", "https://example.org/a"),
        ("arxiv.org/abs/2601.06007", "https://arxiv.org/pdf/2601.06007v2.pdf"),
        (
            "https://en.m.wikipedia.org/wiki/Mercury_(planet)",
            "https://en.wikipedia.org/wiki/Mercury_%28planet%29",
        ),
        ("https://dx.doi.org/10.1000/ABC", "https://doi.org/10.1000/abc"),
    ],
)
def test_spellings_of_an_address_are_one_source(cited, fetched):
    assert statuses(f"So it says ({cited}).", page("Text.", fetched)) == {cited: "read"}


def test_different_pages_stay_different():
    urls = ["a.org/x", "a.org/X", "a.org/x?id=1", "a.org/x?id=2", "a.org:8080/x", "a.org"]
    assert len(set(map(same_source, urls))) == len(urls)


def test_a_redirected_page_is_read_under_both_addresses():
    moved = result("Text.", [Source(URL), Source("https://example.org/old")], url="https://example.org/old")
    assert set(statuses(f"https://example.org/old and {URL}", moved).values()) == {"read"}


def test_imported_results_are_judged_by_their_calls():
    results = (
        result("Text.", tool="visit", url=[URL]),
        result('{"u": "https://a.org/x"}', id="r2", tool="find"),
    )
    assert statuses(f"{URL} https://a.org/x", *results) == {URL: "read", "https://a.org/x": "seen"}


def test_documents_are_cited_by_path_or_name():
    sources = [Source("old/Café notes 2019.md"), Source("papers/b.pdf")]
    found = result("Text.", sources, tool="search_docs")
    assert statuses("See `old/Café notes 2019.md`, b.pdf (p. 12) and [c](made/up.pdf).", found) == {
        "old/Café notes 2019.md": "read",
        "b.pdf": "read",
        "made/up.pdf": "never_retrieved",
    }


def test_citations_point_at_the_supporting_passage():
    sentence = "Exports rose to 1,250 tonnes."
    source, newer = page(buried("The hall seats 1,250.", sentence)), page("Room 1250.", f"{URL}/2", "r2")
    for answer in (f"Exports were 1250 tonnes ({URL}).", "Exports were 1250 tonnes.", f"Exports rose: {URL}"):
        for citation in checked(answer, source, newer):
            assert citation.result_id == "r1"
            assert sentence in source.text[citation.start : citation.end]


@pytest.mark.parametrize(
    ("said", "written", "status"),
    [
        ("1,234.5", "1.234,50", "found"),
        ("1234567", "1\u202f234\u202f567", "found"),
        ("89%", "۸۹ درصد", "found"),
        ("89 percent", "from 87–89%", "found"),
        ("$1.2 million", "1,200,000 dollars", "found"),
        ("20", "[10,20,30]", "found"),
        ("234", "1,234", "not_found"),
        ("12", "3.12 and 120", "not_found"),
        ("89%", "89 people", "not_found"),
        ("0.125", "125", "not_found"),
    ],
)
def test_figures_are_compared_by_value(said, written, status):
    assert statuses(f"It was {said}.", page(f"We saw {written} there.")) == {said: status}


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ('"it\'s a very fine result"', "found"),
        ("„It’s a **very** fine result,“", "found"),
        ("«it's a very … for all»", "found"),
        ("'a very fine result'", "found"),
        ("\n> a very fine result", "found"),
        ("「长城很长很长」", "found"),
        ('"a very poor result"', "not_found"),
        ('"for all … a very fine"', "not_found"),
    ],
)
def test_quotations_are_compared_by_their_words(said, status):
    source = page("She said it’s a *very*\n[fine](https://a.org/f)  result for all. 万里长城很长很长。")
    assert [(each.kind, each.status) for each in checked(f"She said {said}", source)] == [
        ("quotation", status)
    ]


def test_what_is_not_a_claim_is_not_flagged():
    answer = (
        '## 10. Notes\n11. Node.js, setup.py and GPT-40 [12] [13, 14] in r15, the 3 "best" ways.\n'
        '12) `x = 99` on page 44, as in 2031 "the thing you asked".\n```\nget("https://a.org/77 b c")\n```'
    )
    assert checked(answer, page("Text."), question="In 2031, what about the thing you asked?") == ()


def test_a_recalled_answer_is_not_a_source():
    echo = result(f"[turn 1, you] It was 77% at {URL}", id="r2", tool="recall")
    assert statuses(f"77% at {URL}", page("Text.", "https://a.org"), echo) == {
        URL: "never_retrieved",
        "77%": "not_found",
    }


def test_with_nothing_retrieved_only_sources_are_checked():
    assert statuses(f'In 1969, "one small step for man" ({URL}).') == {URL: "never_retrieved"}


@given(
    st.lists(st.sampled_from([*"\"'“”[]()`>.,%-\n 1٣²k…", "000", "a b c", URL, "x.md", "长"])).map("".join)
)
def test_a_text_supports_its_own_figures_and_offsets_stay_within_it(text):
    for citation in checked(text, page(text)):
        assert 0 <= citation.start <= citation.end <= len(text)
        assert citation.status != "not_found" or citation.kind == "quotation" or "%" in citation.text

import pytest

from agent.errors import ToolError
from agent.tools.search.setup import build_search
from tests.fakes.catalogues import EUROPEPMC, OPENALEX, Work
from tests.fakes.search import FakeSearch


@pytest.fixture(autouse=True)
def works(catalogues, web, monkeypatch):
    FakeSearch(web, monkeypatch)
    catalogues.works = [
        Work(
            "10.1234/weirs",
            "Weirs and <i>Salmo</i>",
            pmid="5",
            retracted_in=[EUROPEPMC],
            notices=["retraction"],
        ),
        Work("10.1234/dams", "Dams", references=["10.1234/weirs"], copies={"https://r.example/d.pdf": None}),
        Work("", "Locks", authors=(), abstract="", references=["10.1234/weirs"], retracted_in=[OPENALEX]),
    ]


def search(**arguments):
    return build_search("auto", None).run(arguments)


async def test_a_hit_says_what_a_researcher_asks_first():
    findings = await search(query="weirs?", source="openalex")
    assert findings.text == (
        "1. Weirs and Salmo\nhttps://doi.org/10.1234/weirs\n"
        "RETRACTED (2022-03-04, notice doi:10.1234/weirs.retraction). Lee, van Dam (2020) Rivers. "
        "Cited by 2. No open copy known.\nWeirs slow the fish.\n\n"
        "2. Dams\nhttps://doi.org/10.1234/dams\nLee, van Dam (2020) Rivers. Cited by 0. Open full text.\n"
        "Weirs slow the fish."
    )
    assert findings.sources[0].record.updates and not findings.sources[0].read


async def test_pubmed_says_what_was_retracted():
    assert (
        "weirs\nRETRACTED. Lee, van Dam (2020) Rivers." in (await search(query="salmo", source="pubmed")).text
    )


@pytest.mark.parametrize(
    ("arguments", "heading", "found"),
    [
        ({"cites": "PMID 5"}, "that cite “Weirs and Salmo”, in OpenAlex: 2.", ["Dams", "Locks"]),
        ({"cites": "10.1234/weirs", "query": "locks"}, "and match the query, in OpenAlex: 1.", ["Locks"]),
        ({"cited_by": "https://doi.org/10.1234/dams"}, "that “Dams” cites", ["Weirs and Salmo"]),
    ],
)
async def test_citations_are_followed_both_ways(arguments, heading, found):
    findings = await search(**arguments)
    assert heading in findings.text and [source.title for source in findings.sources] == found


@pytest.mark.parametrize(("name", "cause"), [("Lee 2020", "no DOI"), ("10.1234/none", "No catalogue")])
async def test_citations_need_a_known_paper(name, cause):
    with pytest.raises(ToolError, match=cause):
        await search(cites=name)


async def test_a_spent_quota_names_the_key_and_does_not_stop_free_look_ups(catalogues):
    catalogues.lists_left = 0
    for _ in range(2):
        text = (await search(query="weirs", source="openalex")).text
        assert "8 hours" in text and "OPENALEX_API_KEY" in text and "These results are from ddgs" in text
    assert len(catalogues.visits) == 1
    assert "Open full text" in (await search(query="10.1234/dams", source="openalex")).text


@pytest.mark.parametrize(
    ("source", "query", "sent"),
    [
        ("arxiv", "Parkinson's and vitamin A", "all:Parkinson AND all:vitamin AND all:A"),
        ("arxiv", "What is “prompt caching” (GPT-4.1)?", 'all:"prompt caching" AND all:"GPT-4.1"'),
        (
            "arxiv",
            "au:Hinton (capsules OR nets NOT cat:cs.CV",
            "au:Hinton AND (all:capsules OR all:nets ANDNOT cat:cs.CV)",
        ),
        (
            "arxiv",
            "BERT: submittedDate:[202001010000 TO 202101010000]",
            "all:BERT AND submittedDate:[202001010000 TO 202101010000]",
        ),
        (
            "pubmed",
            'CRISPR: a "review Lee[au] OR IL-6[tiab]',
            'CRISPR AND review AND AUTH:Lee OR TITLE_ABS:"IL-6"',
        ),
        (
            "pubmed",
            'autism NOT PUB_TYPE:"retracted publication"',
            'autism NOT PUB_TYPE:"retracted publication"',
        ),
    ],
)
async def test_each_catalogue_is_asked_in_its_own_syntax(catalogues, source, query, sent):
    assert "failed" not in (await search(query=query, source=source)).text
    assert sent in catalogues.visits[0].params.values()


async def test_a_preprint_is_found_by_its_id():
    assert (await search(query="arXiv:2601.06007v1", source="arxiv")).text == (
        "1. Caching for agents\nhttps://arxiv.org/abs/2601.06007v1\n"
        "One, Two (2026) arXiv. Preprint. Open full text.\nWe measure cost."
    )

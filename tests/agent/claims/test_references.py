import pytest

from agent.history.log import Log
from agent.history.records import Record
from agent.history.sources import Source
from tests.agent.evidence.samples import URL, add_turn, ended, page, result

DOI = "10.7717/peerj-cs.118"
TEXT = "The weir is 14 metres wide."


def listed(end):
    return [(each.label, each.status) for each in end.references]


def test_there_is_one_list_with_the_answers_own_numbers():
    body = "The weir is 14 metres wide [3], as Smith found [4].\n\n"
    answer = f"{body}## References\n\n[3] Report, {URL}\n[4] Smith (2016), doi:10.9999/made.up"
    end = ended(answer, page(TEXT))
    assert listed(end) == [("3", "read"), ("4", "never_retrieved")]
    assert end.reference_list == (len(body), len(answer))
    assert ("10.9999/made.up", "never_retrieved") in [(each.text, each.status) for each in end.citations]


@pytest.mark.parametrize("source", [Source(URL, record=Record(doi=DOI)), Source(URL)])
@pytest.mark.parametrize("address", [f"doi:{DOI}", f"https://doi.org/{DOI.upper()}", f"DOI {DOI}."])
def test_the_doi_of_a_paper_that_was_read_is_read(source, address):
    paper = result(f"[Page 1]\nDOI {DOI}\n\n{TEXT}\n\n[Page 2]\ndoi:10.1000/other", [source], url=URL)
    end = ended(f"{TEXT} [1]\n\n[1] {address}\n[2] doi:10.1000/other", paper)
    assert listed(end) == [("1", "read"), ("2", "never_retrieved")]
    assert end.claims[0].status == "matched"


def test_a_papers_file_url_and_doi_are_one_source():
    filed = result(TEXT, [Source("papers/weir.pdf", record=Record(doi=DOI))], tool="attach")
    fetched = result("The abstract.", [Source(URL, record=Record(doi=DOI))], "r2", url=URL)
    end = ended(f"{TEXT[:-1]} ({URL}). See weir.pdf, or doi:{DOI}.", filed, fetched)
    assert [each.result_ids for each in end.references] == [("r2", "r1")]
    assert end.claims[0].status == "matched"


def test_a_made_up_doi_beside_a_true_address_is_flagged():
    end = ended(f"{TEXT} [1]\n\n[1] {URL} doi:10.9999/made.up", page(TEXT))
    assert listed(end) == [("1", "read"), ("", "never_retrieved")]


@pytest.mark.parametrize(
    ("written", "fetched"),
    [
        ("详见https://example.org/report了解更多", URL),
        ("«https://example.org/report»", URL),
        ("https://example.org/report، ثم", URL),
        ("https://example.org/report—twice", URL),
        ("https://example.org/a\\_b", "https://example.org/a_b"),
        ("https://de.wikipedia.org/wiki/Köln.", "https://de.wikipedia.org/wiki/K%C3%B6ln"),
        ("https://zh.wikipedia.org/wiki/长城。", "https://zh.wikipedia.org/wiki/%E9%95%BF%E5%9F%8E"),
        ("https://bücher.de/a", "https://xn--bcher-kva.de/a"),
        ("arXiv:2601.06007", "https://arxiv.org/pdf/2601.06007v2"),
        ("[it](https://example.org/a_(b) 'Title')", "https://example.org/a_(b)"),
        ("~/notes/My Plan.docx", "~/notes/My Plan.docx"),
        ("my plan.docx", "/home/me/My Plan.docx"),
    ],
)
def test_addresses_are_read_as_people_write_them(written, fetched):
    assert [each.status for each in ended(written, page(TEXT, fetched)).references] == ["read"]


def test_a_query_or_a_servers_tool_can_be_cited():
    rows = result("city,people\nLeeds,812000", tool="sql_query")
    forecast = result("Leeds has rain on Monday.", id="r2", tool="weather__forecast")
    answer = (
        "Leeds has 812,000 people [1]. It has rain on Monday [2].\n\n[1] Your database\n[2] weather__forecast"
    )
    assert [each.status for each in ended(answer, rows, forecast).claims] == ["matched"] * 2


def test_a_number_keeps_the_meaning_that_an_earlier_answer_gave_it():
    log = add_turn(Log(), "Well?", [page(TEXT)], f"It is a weir [1].\n\n[1] {URL}")
    assert add_turn(log, "How wide?", answer=f"{TEXT} [1]").turns[-1].end.claims[0].status == "matched"

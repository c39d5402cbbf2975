import asyncio
import time

import pytest

from agent.errors import ToolError
from agent.tools.fetch import download
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.search.setup import build_scraper
from tests.fakes.catalogues import CROSSREF, EUROPEPMC, OPENALEX, WALL, Work, jats
from tests.fakes.search import KEY
from tests.fakes.web import Reply, article, pdf, redirect

DOI, TITLE = "10.1234/weirs", "Weirs and salmon"
COPIES = {"https://own.example/w.pdf": "acceptedVersion", "https://press.example/w.pdf": "publishedVersion"}
META = f'<meta name="citation_doi" content="{DOI}"><meta name="citation_title" content="{TITLE}">'


@pytest.fixture(autouse=True)
def work(catalogues, web):
    catalogues.works = [Work(DOI, TITLE, pmid="5", copies=COPIES)]
    web.routes |= {"press.example": WALL, "doi.org": WALL, "own.example": Reply(pdf("Of 41 fish, 7 passed."))}
    return catalogues.works[0]


def fetch(url, **options):
    return FetchPage(**options).run({"url": url})


@pytest.mark.parametrize("name", [DOI, "PMID: 5", "https://pmc.ncbi.nlm.nih.gov/articles/PMC77/"])
async def test_any_identifier_leads_to_the_published_text_with_its_notices(web, work, name):
    work.pmcid, work.jats, work.notices = "PMC77", jats(TITLE, "Seven passed."), ["retraction"]
    findings = await fetch(name)
    assert f"In: Rivers\nDOI: {DOI}\nVersion: as published\nNote: RETRACTED (2022-03-04" in findings.text
    assert findings.text.endswith("## Results\n\nSeven passed.")
    assert {visit.host for visit in web.visits} == {CROSSREF, OPENALEX, EUROPEPMC}


@pytest.mark.parametrize("name", [DOI, f"https://press.example/doi/pdf/{DOI}"])
async def test_a_wall_gives_way_to_the_next_copy(name):
    findings = await fetch(name)
    assert "Of 41 fish" in findings.text and "press.example failed: The site showed a check" in findings.text
    source = findings.sources[0]
    assert (source.url, source.title, source.version) == ("https://own.example/w.pdf", TITLE, "accepted")
    assert findings.file is not None


async def test_a_repositorys_page_leads_on_to_its_pdf(web, work):
    work.copies = {"https://repo.example/item": "submittedVersion"}
    head = f'{META}<meta name="citation_pdf_url" content="https://own.example/w.pdf">'
    web.routes["repo.example"] = Reply(article(work.abstract, head=head).encode())
    findings = await fetch(DOI)
    assert "Of 41 fish" in findings.text and findings.sources[0].version == "preprint"


async def test_a_paywalled_page_leads_to_an_open_copy(web):
    web.routes["shop.example"] = Reply(article("Weirs slow them. Subscribe to continue.", head=META).encode())
    assert "Of 41 fish" in (await fetch("https://shop.example/articles/w1")).text


async def test_with_no_copy_the_abstract_is_called_that(web):
    web.routes["own.example"] = Reply(article("Please choose your institution from the list.").encode())
    findings = await fetch(DOI)
    assert "Version: ABSTRACT ONLY" in findings.text and findings.text.endswith("Weirs slow the fish.")
    assert findings.sources[0].version == "abstract"


async def test_with_no_abstract_either_the_read_fails_and_still_tells_of_the_retraction(work):
    work.copies, work.abstract, work.notices = {}, "", ["retraction"]
    with pytest.raises(ToolError, match=r"No text or abstract of “Weirs.*RETRACTED.*check for robots"):
        await fetch(DOI)


async def test_a_made_up_doi_is_called_that():
    with pytest.raises(ToolError, match="No such DOI"):
        await fetch("doi:10.1234/none")


async def test_a_preprint_is_read_although_no_catalogue_answers(web):
    web.routes |= dict.fromkeys((OPENALEX, "export.arxiv.org"), Reply(status=500))
    web.routes["arxiv.org/pdf/hep-th/9711200v2"] = Reply(pdf("Large N."))
    findings = await fetch("hep-th/9711200v2")
    assert "Version: a preprint" in findings.text and "may have been missed" in findings.text


@pytest.mark.parametrize(
    "reply",
    [
        WALL,
        Reply(b"<html><h1>Cookies must be enabled</h1></html>", status=203),
        Reply(b"<html><title>Just a moment...</title></html>", status=403),
        Reply(b"Cookies must be enabled.", "text/plain", 203),
        Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
        Reply(status=429, headers={"Retry-After": "600"}),
    ],
)
async def test_no_way_round_a_wall_is_tried(web, monkeypatch, reply):
    monkeypatch.setenv("FIRECRAWL_API_KEY", KEY)
    web.routes["press.example"] = reply
    with pytest.raises(ToolError, match=r"check for robots|rate-limited"):
        await fetch("https://press.example/a", scraper=build_scraper())
    assert len(web.visits) == 1


async def test_a_redirect_to_a_challenge_is_a_wall_whatever_it_shows(web):
    web.routes |= {"/pdf": redirect("/challenge?redirect=%2Fpdf"), "/challenge": Reply(b"One moment")}
    with pytest.raises(ToolError, match="check for robots"):
        await fetch("https://reviews.example/pdf")


async def test_a_site_is_paced_and_its_retry_after_holds_for_every_reader(web, monkeypatch):
    monkeypatch.setattr(download, "SECONDS_APART", 0.2)
    times = []

    def answer(visit):
        times.append(time.monotonic())
        return Reply(b"Fish.", "text/plain", 200 if times[1:] else 429, {"Retry-After": "0.5"})

    web.routes["busy.example"] = answer
    await asyncio.gather(*(fetch(f"https://busy.example/{name}") for name in "ab"))
    assert len(times) == 3 and times[2] - times[0] >= 0.5

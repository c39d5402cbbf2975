import asyncio
import time

import pytest

from agent.catalogues import europepmc, lookup
from agent.catalogues.identifiers import identifier_named
from agent.catalogues.lookup import Catalogues
from agent.catalogues.titles import is_about
from agent.history.records import Name, Update
from tests.fakes.catalogues import CROSSREF, EUROPEPMC, OPENALEX, Work
from tests.fakes.web import Reply
from tests.shared_data import DATA, needs_shared_data

DOI = "10.1234/weirs"


def look_up(name, catalogues=None):
    return (catalogues or Catalogues()).look_up(identifier_named(name))


def recorded(name):
    return Reply((DATA / "services" / name).read_bytes(), "application/json")


@needs_shared_data
async def test_the_recorded_accounts_of_one_paper_add_up(catalogues, web):
    web.routes |= {
        CROSSREF: recorded("crossref/work-corrected.json"),
        OPENALEX: recorded("openalex/work-corrected.json"),
    }
    paper = (await look_up("10.1073/pnas.1414271111")).paper
    record = paper.record
    assert (record.authors[0], record.year, record.volume) == (Name("Makris", "Eleftherios A."), 2014, "111")
    assert (record.pmid, record.pmcid, paper.openalex) == ("25349395", "PMC4234579", "W2109415576")
    assert record.updates == (Update("correction", "10.1073/pnas.1507001112", "2015-05-04"),)
    assert "<" not in paper.abstract and "escholarship.org" in paper.copies[2].url


@needs_shared_data
async def test_a_recorded_hit_of_europe_pmc_is_read(catalogues, web):
    web.routes[EUROPEPMC] = recorded("europepmc/search.json")
    record = (await europepmc.search("MLH1", 8))[1].record
    assert (record.authors[0], record.container) == (Name("Abdel-Rahman", "M. H."), "Ophthalmology")


@pytest.mark.parametrize("knowing", [OPENALEX, EUROPEPMC])
async def test_a_retraction_that_one_catalogue_knows_is_enough(catalogues, knowing):
    catalogues.works = [Work(DOI, "Weirs", pmid="5", notices=["correction"], retracted_in=[knowing])]
    assert [each.kind for each in (await look_up(DOI)).paper.record.updates] == ["retraction", "correction"]


async def test_a_title_alone_can_tell_of_a_retraction_and_still_names_the_paper(catalogues):
    catalogues.works = [Work(DOI, "RETRACTED ARTICLE: Weirs delay salmon")]
    record = (await look_up(DOI)).paper.record
    assert record.updates == (Update("retraction"),) and is_about(record, "Weirs delay salmon", "")


async def test_a_paper_is_looked_up_once_under_all_its_names(catalogues):
    catalogues.works = [Work(DOI, "Weirs", pmid="5", notices=["retraction"], retracted_in=[OPENALEX])]
    shared = Catalogues()
    answers = [
        *await asyncio.gather(look_up("5", shared), look_up("PMID 5", shared)),
        await look_up(DOI, shared),
    ]
    assert {each.paper.record.updates for each in answers} == {
        (Update("retraction", f"{DOI}.retraction", "2022-03-04"),)
    }
    assert len(catalogues.visits) == 3


async def test_a_doi_is_unregistered_only_if_no_agency_has_it_and_nothing_failed(catalogues, web):
    catalogues.works = [Work("10.5281/zenodo.1", "Data", agency="datacite")]
    assert (await look_up("10.1234/none")).is_unregistered
    assert not (await look_up("10.5281/zenodo.1")).is_unregistered
    web.routes[CROSSREF] = Reply(b"<html>Log in</html>")
    answer = await look_up("10.1234/none")
    assert not answer.is_unregistered and answer.setbacks[0].startswith("Crossref failed")


async def test_one_slow_catalogue_is_not_waited_for(catalogues, web, monkeypatch):
    monkeypatch.setattr(lookup, "_STRAGGLING_SECONDS", 0.2)
    catalogues.works = [Work(DOI, "Weirs")]
    web.routes[CROSSREF] = lambda visit: time.sleep(5) or Reply()
    answer = await look_up(DOI)
    assert answer.paper.record.title == "Weirs" and "Crossref failed: It was too slow." in answer.setbacks

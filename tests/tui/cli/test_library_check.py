import pytest

from tests.fakes.catalogues import CROSSREF, EUROPEPMC, OPENALEX, Work
from tests.fakes.web import Reply

BIB = """@article{a, title = {Weirs delay salmon}, doi = {10.1234/WEIRS}}
@article{b, title = {Turbine mortality among eels}, doi = {10.1234/dams}}
@article{c, title = {Locks and lampreys}, doi = {10.1234/none}}
@book{d, title = {Old mills}}"""


@pytest.fixture(autouse=True)
def library(satchel, catalogues, tmp_path):
    catalogues.works = [
        Work("10.1234/weirs", "Weirs delay salmon", notices=["retraction"]),
        Work("10.1234/dams", "Dams"),
    ]
    (tmp_path / "refs.bib").write_text(BIB)
    assert satchel("library", "add", tmp_path / "refs.bib").status == 0
    assert catalogues.visits == []


def test_it_lists_what_is_wrong_and_the_library_remembers(satchel):
    first, *others, summary = satchel("library", "check").out.splitlines()
    assert "Weirs delay salmon · RETRACTED (2022-03-04" in first
    assert [line.rpartition(" · ")[2] for line in others] == [
        "10.1234/dams belongs to “Dams”",
        "No such DOI is registered: 10.1234/none",
    ]
    assert summary.startswith("4 documents: 1 checked, 1 with no DOI") and summary.endswith("retracted: 1.")
    listed = {each["key"]: each for each in satchel("library", "list", "--json").json}
    assert (listed["a"]["authors"], listed["b"]["authors"]) == (["Lee, Ann", "van Dam, Bo"], [])
    assert "RETRACTED" in listed["a"]["note"]


def test_catalogues_that_fail_are_no_clean_bill(satchel, web):
    web.routes |= dict.fromkeys((CROSSREF, OPENALEX, EUROPEPMC), Reply(status=500))
    ran = satchel("library", "check", "--json")
    assert ran.status == 1 and "3 documents could not be checked" in ran.err
    assert [each["status"] for each in ran.json].count("failed") == 3

import json

import pytest

from agent.history.records import Record
from agent.history.sources import Source
from agent.reading.extract import extract
from store.report.bibliography import appeared_in
from store.report.records import bibtex, csl_json
from tests.fakes.web import article

PLACE = {"volume": "12", "issue": "3", "firstpage": "112", "lastpage": "130", "doi": "10.1234/weir"}


def read(head):
    return extract(article("It is wide.", head=head).encode()).source("https://a.example/weir")


def cited(**tags):
    tags = {"title": "On Weirs", "author": "Megan S Lee", **PLACE, **tags}
    return read("".join(f'<meta name="citation_{name}" content="{value}">' for name, value in tags.items()))


@pytest.mark.parametrize(
    ("tag", "entry", "field", "kind"),
    [
        ("journal_title", "article", "journal", "article-journal"),
        ("inbook_title", "incollection", "booktitle", "chapter"),
        ("conference_title", "inproceedings", "booktitle", "paper-conference"),
        ("dissertation_institution", "phdthesis", "school", "thesis"),
        ("technical_report_institution", "techreport", "institution", "report"),
    ],
)
def test_a_work_is_exported_as_what_its_page_says_it_is(tag, entry, field, kind):
    source = cited(**{tag: "Rivers &amp; Lakes"})
    text, [item] = bibtex([source]), json.loads(csl_json([source]))
    assert text.startswith(f"@{entry}{{leeweirs,\n  author = {{Lee, Megan S}},")
    for line in (rf"{field} = {{Rivers \& Lakes}}", "volume = {12}", "number = {3}", "pages = {112--130}"):
        assert line in text
    assert (item["type"], item["volume"], item["issue"], item["page"]) == (kind, "12", "3", "112-130")
    assert appeared_in(source) == "Rivers & Lakes 12(3), 112-130"


def test_linked_data_names_the_journal_and_says_which_author_is_an_organisation():
    journal = {"@type": ["Periodical", "PublicationVolume"], "name": "Rivers", "volumeNumber": 12}
    work = {
        "@type": "ScholarlyArticle",
        "isPartOf": {"issueNumber": "3", "isPartOf": journal},
        "pageStart": 9,
    }
    work["author"] = [{"@type": "Organization", "name": "Thames Water"}, {"name": "Megan Lee"}]
    source = read(f'<script type="application/ld+json">{json.dumps(work)}</script>')
    assert appeared_in(source) == "Rivers 12(3), 9"
    assert "author = {{Thames Water} and Lee, Megan}" in bibtex([source])


@pytest.mark.parametrize(
    ("doi", "entry"),
    [
        ("10.1007/978-3-319-24574-4_28", "@incollection"),
        ("10.1017/CBO9780511815355", "@book"),
        ("10.48550/arXiv.1706.03762", "@misc"),
        ("10.7717/peerj-cs.118", "@article"),
    ],
)
def test_a_doi_tells_the_type_where_nothing_else_does(doi, entry):
    assert bibtex([Source("a.pdf", record=Record(doi=doi))]).startswith(entry + "{")


def test_the_users_keys_are_kept_and_no_other_key_takes_one():
    sources = [
        Source("a.pdf", "Weirs", record=Record(key=key)) for key in ("", "weirs", "Lee:2017_a", "x},y")
    ]
    keys = ["weirs-2", "weirs", "Lee:2017_a", "xy"]
    assert [item["id"] for item in json.loads(csl_json(sources))] == keys
    assert [line for line in bibtex(sources).splitlines() if "@" in line] == [
        f"@misc{{{key}," for key in keys
    ]

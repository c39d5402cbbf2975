import threading

import pytest

from agent.claims.cited_dois import cautions
from agent.evidence import lookups
from agent.research.lead import Lead
from agent.tools.attachment import read_attachment
from store.report import contents, markdown, page, records
from tests.fakes.catalogues import CROSSREF, EUROPEPMC, OPENALEX, Work
from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Served
from tests.fakes.web import article
from tests.scripted_run import is_worker
from tests.support import CLAUDE, ask, conversing, launch
from tui.workspace import open_workspace

DOI, URL = "10.1234/weirs", "https://press.example/w"
TITLE = "Weirs delay migrating salmon"
READ = Reply(calls=[Call("fetch_page", {"url": URL})])
ANSWER = f"Seven of 41 fish passed [1].\n\n[1] {URL}"


@pytest.fixture(autouse=True)
def paper(catalogues, web):
    catalogues.works = [Work(DOI, TITLE, notices=["retraction"])]
    head = f'<meta name="citation_doi" content="{DOI}">'
    web.routes["press.example"] = Served(
        article("Seven of 41 fish passed.", f"{TITLE} | Press", head).encode()
    )


def kinds(log):
    return [[each.kind for each in cautions(log, reference)] for reference in log.turns[-1].end.references]


async def turn(server, *script, search="auto", **options):
    server.script = list(script)
    async with conversing(server, model=CLAUDE, search=search) as conversation:
        await ask(conversation, f"What of {URL}?", **options)
        await conversation.lookups.settle(10)
        return conversation.log


async def test_a_retraction_reaches_the_model_the_reference_and_every_export(server, catalogues, monkeypatch):
    monkeypatch.setattr(lookups, "_GRACE_SECONDS", 10)
    log = await turn(server, READ, ANSWER)
    assert f"{DOI}: RETRACTED (2022-03-04" in server.received[1].messages[-1][1]
    assert kinds(log) == [["retraction"]]
    assert sorted(visit.host for visit in catalogues.visits) == [CROSSREF, OPENALEX, EUROPEPMC]
    report = contents.gather(log, log.turns, 0)
    assert report.warning == "Retracted: [1]."
    for text in (
        markdown.report(report),
        page.page(log, report),
        records.bibtex(contents.sources_of(log, report)),
    ):
        assert "RETRACTED" in text.rpartition("van Dam")[2] and "Rivers" in text


async def test_a_slow_catalogue_holds_nothing_up_and_the_model_hears_later_and_once(
    server, web, catalogues, monkeypatch
):
    monkeypatch.setattr(lookups, "_GRACE_SECONDS", 0)
    answered = threading.Event()
    web.routes[CROSSREF] = lambda visit: answered.wait(10) and catalogues.crossref(visit)
    server.script = [READ, ANSWER]
    async with conversing(server, model=CLAUDE, search="auto") as conversation:
        await ask(conversation, f"What of {URL}?")
        assert kinds(conversation.log) == [[]]
        answered.set()
        await conversation.lookups.settle(10)
        assert kinds(conversation.log) == [["retraction"]]
        for question in ("Sure?", "Quite sure?"):
            await ask(conversation, question)
    assert [str(each.messages).count("RETRACTED") for each in server.received] == [0, 0, 1, 1]


async def test_a_lead_hears_what_its_worker_left_out(server, catalogues, monkeypatch):
    def crew(received):
        if any(role == "tool" for role, _ in received.messages):
            return ANSWER
        return READ if is_worker(received) else Reply(calls=[Call("delegate", {"task": "Weirs"})])

    monkeypatch.setattr(lookups, "_GRACE_SECONDS", 10)
    server.script = crew
    async with open_workspace(launch(server, CLAUDE, search="auto"), print) as workspace:
        lead = await workspace.first_conversation()
        await Lead(lead, workspace.worker).research(f"What of {URL}?")
    assert not is_worker(last := server.received[-1]) and "RETRACTED" in last.messages[-1][1]
    assert kinds(lead.log) == [["retraction"]] and len(catalogues.visits) == 3


async def test_a_doi_that_is_nobodys_or_anothers_is_flagged(server, catalogues):
    catalogues.works = [Work(DOI, TITLE)]
    entries = [
        f"Lee A, van Dam B. Weirs delay migrating salmon. Riv. 2020. doi:{DOI}",
        f"Lee et al. (2020), https://doi.org/{DOI}",
        f"Ng C. Turbine mortality among juvenile eels. 2019. doi:{DOI}",
        "Ng C. Eels. doi:10.1234/none",
        "Old O. Eels. doi:10.1890/0012-9658(2001)082[0290:FMMTCD]2.0.CO;2",
    ]
    answer = "So it is [1-5].\n\n" + "\n".join(f"[{n}] {entry}" for n, entry in enumerate(entries, 1))
    assert kinds(await turn(server, answer)) == [[], [], ["another_title"], ["unregistered_doi"], []]


async def test_a_page_that_states_another_works_doi_keeps_its_own_title(server, catalogues):
    catalogues.works = [Work(DOI, "Turbine mortality among juvenile eels")]
    log = await turn(server, READ, ANSWER)
    assert log.lookups and log.completed(log.turns[0].end.references[0].source).title.startswith(TITLE)


async def test_with_search_off_nothing_is_looked_up(server, catalogues):
    log = await turn(server, READ, f"{ANSWER}\n[2] doi:10.1234/none", search="off")
    assert not log.result("r1").is_error and catalogues.visits == []


async def test_no_doi_of_the_users_own_documents_is_looked_up(server, catalogues, tmp_path):
    (path := tmp_path / "draft.md").write_text("# Draft\n\nAs Ng found (doi:10.1234/\nEELS), eels die.")
    answer = f"Eels die [1][2].\n\n[1] draft.md, doi:{DOI}\n[2] Ng, doi:10.1234/eels"
    await turn(server, answer, attached=[await read_attachment(path, "draft.md")])
    assert catalogues.visits == []

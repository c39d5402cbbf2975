from tests.fakes import web as fake_web
from tests.fakes.server import Call, HttpError, Reply
from tests.scripted import tool_texts
from tests.scripted_run import is_worker
from tests.support import CLAUDE, prose

OPTIONS = ("--model", CLAUDE, "--search", "off", "--allow-host", "127.0.0.1")


def one_worker(url):
    def script(received):
        if tool_texts(received):
            return f"The moth survey counted 1003 items at station 3 [1].\n\n[1] {url}"
        call = (
            Call("fetch_page", {"url": url}) if is_worker(received) else Call("delegate", {"task": "Count"})
        )
        return Reply(calls=[call])

    return script


def test_an_interrupted_run_is_finished_and_its_export_imports_whole(satchel, server, web, tmp_path):
    web.routes["/moths"] = fake_web.Reply(prose("moth", 20).encode(), "text/plain")
    script = one_worker(web.url("/moths"))
    server.script = lambda got: HttpError(400) if tool_texts(got) and not is_worker(got) else script(got)
    assert satchel("research", "How many?", *OPTIONS).status == 1
    server.script = script
    report = satchel("research", "-c", "--json", *OPTIONS).json
    assert [each["worker"] for each in report["requests"]] == [None, "w1", "w1", None, None]
    assert report["requests"][-1]["purpose"] == "verify"
    [turn] = report["turns"]
    assert (turn["claims"][0]["status"], turn["research"]["tasks"][0]["state"]) == ("matched", "done")
    assert (len(web.visits), len(server.received)) == (1, 6)

    assert satchel("export", "-o", tmp_path / "run.json").status == 0
    assert satchel("import", tmp_path / "run.json").status == 0
    assert satchel("export", "-o", tmp_path / "again.json").status == 0
    assert (tmp_path / "again.json").read_text() == (tmp_path / "run.json").read_text()
    assert len(satchel("list", "--json").json) == 2


def test_research_needs_a_question(satchel, server):
    assert "There is no question" in satchel("research", *OPTIONS).err


def test_an_attached_file_goes_with_the_question_and_the_model_cannot_attach(satchel, server, tmp_path):
    (tmp_path / "a.csv").write_text("moth;count\nhawk;12\n")
    (tmp_path / "private.txt").write_text("A secret.")
    server.script = [Reply(calls=[Call("attach", {"file": str(tmp_path / "private.txt")})]), "Twelve."]
    assert satchel("ask", "How many?", "--attach", tmp_path / "a.csv", *OPTIONS).out == "Twelve.\n"
    attached, refused = tool_texts(server.received[-1])
    assert "hawk" in attached and "no tool named 'attach'" in refused

import json
import re
import subprocess
import sys

import pytest

from agent.policies import POLICIES
from tests.fakes.server import KEYS, Call, Reply
from tests.scripted_run import crew
from tests.support import CLAUDE, GPT, prose


@pytest.fixture
def foreign_log(tmp_path):
    messages = []
    for turn in range(3):
        function = {"name": "open", "arguments": json.dumps({"url": f"https://example.org/{turn}"})}
        messages += [
            {"role": "user", "content": f"Question {turn}"},
            {
                "role": "assistant",
                "tool_calls": [{"id": f"c{turn}", "type": "function", "function": function}],
            },
            {"role": "tool", "tool_call_id": f"c{turn}", "content": prose("otter", 400)},
            {"role": "assistant", "content": "There were 1003."},
        ]
    (tmp_path / "log.json").write_text(json.dumps({"messages": messages}))
    return tmp_path / "log.json"


def test_an_import_can_be_listed_replayed_continued_and_summarised(satchel, server, foreign_log):
    conversation = satchel("import", foreign_log).out.strip()
    assert [(each["id"], each["turns"]) for each in satchel("list", "otter", "--json").json] == [
        (conversation, 3)
    ]
    replay = satchel("replay", conversation, "--json").json
    assert replay == satchel("replay", foreign_log, "--json").json
    assert list(replay["policies"]) == list(POLICIES)
    assert f"Best here: {replay['best']}" in satchel("replay").out
    assert "no summary yet" in satchel("summary").out
    assert not server.received

    server.script = ["Otters were counted."]
    report = satchel("ask", "-c", "More?", "--policy", "summary", "--budget", "10k", "--json").json
    assert [request["purpose"] for request in report["requests"]] == ["summary", "answer"]
    assert re.match(r"Turns 1–3 .*Otters were counted", satchel("summary").out, re.DOTALL)
    assert satchel("summary", conversation, "--json").json["summary"]["last_turn"] == 3


def test_a_bad_file_imports_nothing(satchel, foreign_log):
    foreign_log.write_text(foreign_log.read_text().replace('"tool_call_id": "c2"', '"tool_call_id": "zz"'))
    ran = satchel("import", foreign_log)
    assert ran.status == 1
    assert "messages[10]" in ran.err
    assert satchel("list", "--json").json == []


def test_an_export_reads_back_without_loss_and_holds_no_key(satchel, server, tmp_path):
    server.script = [Reply(thinking="Hm.", calls=[Call("recall", {"query": "x"})]), "Café \x1b\x9b\u202e."]
    satchel("ask", "=1+1")
    satchel("export", "-o", tmp_path / "first.json")
    copy = satchel("import", tmp_path / "first.json").out.strip()
    assert satchel("export", copy, "--format", "JSON").json == json.loads(
        (tmp_path / "first.json").read_text()
    )
    satchel("ask", "--resume", copy, "And?")
    assert ("assistant", "Café \x1b\x9b\u202e.") in server.received[-1].messages
    exports = [satchel("export", "--format", form).out for form in ("md", "json", "csv")]
    assert not any(KEYS["anthropic"] in text or "\x1b" in text for text in exports)
    assert exports[2].startswith("turn,step,")


@pytest.mark.parametrize("model", [CLAUDE, GPT])
def test_inspect_agrees_with_the_estimate_of_the_request_that_was_captured(satchel, server, tmp_path, model):
    estimate = satchel("ask", "Hi", "--json", "--model", model).json["requests"][0]["estimate"]
    (tmp_path / "body.json").write_text(json.dumps(server.received[0].body))
    inspected = satchel("inspect", tmp_path / "body.json", "--json").json
    assert inspected["model"] == model.partition(":")[2]
    assert inspected["estimate"] == pytest.approx(estimate, abs=5)
    assert "Tool results" in satchel("inspect", tmp_path / "body.json").out


def test_doctor_gives_a_remedy_for_each_problem(satchel, own_home):
    own_home.mkdir()
    (own_home / "config.toml").write_text("budgte = 1")
    ran = satchel("doctor", "--json")
    problems = {each["topic"]: each["remedy"] for each in ran.json if each["status"] == "problem"}
    assert ran.status == 1
    assert "budget" in problems["settings"]
    assert "--model local" in problems["model"]


def test_doctor_live_holds_a_real_conversation_and_stores_nothing(satchel, server):
    def model(received):
        role, text = received.messages[-1]
        if "lighthouse" in text and role == "user":
            return Reply(thinking="Hm.", calls=[Call("search_docs", {"query": "lighthouse"})])
        return Reply(text[:200], thinking="So.")

    server.script = model
    ran = satchel("doctor", "--live", "--search", "off")
    assert ran.status == 0
    assert "a tool call and a policy switch worked: 3 requests" in ran.out
    assert "result left out" in str(server.received[2].messages)
    assert satchel("list", "--json").json == []


def test_version_and_completion(satchel):
    assert re.fullmatch(r"satchel \d+\.\d+\.\d+\n", satchel("--version").out)
    assert "_SATCHEL_COMPLETE" in satchel("completion", "zsh").out


@pytest.mark.parametrize(
    "start", ["sys.argv[1:] = ['--help']", "sys.argv[1:] = ['list']", "import tui.cli.interactive"]
)
def test_starting_imports_nothing_heavy(start):
    heavy = "anthropic openai tiktoken pydantic httpx trafilatura genai_prices keyring numpy"
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    lines = [report, start, "from tui.cli.main import main", "main()"]
    ran = subprocess.run([sys.executable, "-c", "\n".join(lines)], capture_output=True, text=True, input="")
    loaded = ran.stdout.splitlines()[-1].split()
    assert "click" in loaded
    assert not set(heavy.split()) & set(loaded)


def test_a_long_import_shows_its_progress(satchel, foreign_log, monkeypatch):
    assert not satchel("import", foreign_log).err
    monkeypatch.setattr("tui.cli.stored._WORTH_A_BAR", 3)
    assert re.findall(r"3 results \S+ (\d+)%", satchel("import", foreign_log).err) == ["33", "67", "100"]


def test_an_export_of_a_run_reads_back_with_its_workers(satchel, server, tmp_path):
    server.script = crew
    satchel("research", "moth; wasp", "--search", "off")
    satchel("export", "-o", file := tmp_path / "run.json")
    copy = satchel("import", file).out.strip()
    assert list(json.loads(file.read_text())["workers"]) == ["w1", "w2"]
    assert satchel("export", copy, "--format", "json").json == json.loads(file.read_text())
    assert len({round(each["cost"], 9) for each in satchel("list", "--json").json}) == 1
    assert satchel("replay", file, "--json").json == satchel("replay", copy, "--json").json

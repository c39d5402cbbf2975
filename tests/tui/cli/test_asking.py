import json

import pytest

from agent.text.tokens import count
from tests.fakes import web as pages
from tests.fakes.server import SPENT_QUOTA, Call, Reply, rate_limit
from tests.support import CLAUDE, COMPAT, GPT

QUESTIONS = ["Où est le café?", "¿Y después?"]


def test_ask_prints_the_answer_alone_without_control_codes(satchel, server, web):
    web.routes["/a"] = pages.Reply(b"Tides.", "text/plain")
    call = Call("fetch_page", {"url": web.url("/a")})
    server.script = [Reply("Let me look.", [call]), "See \x1b[?1049hhttps://invented.example/x"]
    ran = satchel("ask", "-", "--allow-host", "127.0.0.1", stdin=b"\xef\xbb\xbfTides?\r\n")
    assert (ran.status, ran.out) == (0, "See [?1049hhttps://invented.example/x\n")
    assert "r1 fetch_page" in ran.err
    assert "never retrieved" in ran.err
    assert server.received[0].messages[0][1].startswith("Tides?\n\n(Today is")


def test_json_has_the_promised_fields_and_the_parts_add_up(satchel, server):
    report = satchel("ask", "Hello", "there", "--json").json
    [request], billed = report["requests"], server.received[0].usage
    assert report["answer"] == "Done."
    assert (request["turn"], request["step"], request["policy"]) == (1, 1, "evidence")
    assert request["usage"] == {"input": billed.input, "cached": 0, "output": billed.output}
    assert request["cost"] > 0
    total = request["estimate"].pop("total")
    assert request["estimate"].pop("images") == 0  # a part of the four others
    assert list(request["estimate"]) == ["instructions", "schemas", "history", "tool_results"]
    assert sum(request["estimate"].values()) == total


def test_unknown_figures_are_null(satchel, server):
    server.script = [Reply("Hi", usage=False)]
    [request] = satchel("ask", "Hi", "--json", "--model", "compat:x", "--base-url", server.url).json[
        "requests"
    ]
    assert (request["usage"], request["cost"]) == (None, None)


def test_the_default_model_follows_the_key_that_is_set(satchel, server, monkeypatch):
    satchel("ask", "Hi")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    satchel("ask", "Hi")
    assert [received.api for received in server.received] == ["anthropic", "responses"]


def test_continuing_keeps_the_policy_and_model_unless_a_flag_says_otherwise(satchel, server):
    first = satchel("ask", "One", "--json", "--policy", "Window", "--model", GPT).json
    second = satchel("ask", "-c", "Two", "--json").json
    third = satchel("--resume", first["conversation"][:5], "--policy", "all", "ask", "Three", "--json").json
    sent = [(each["turn"], each["policy"], each["model"]) for each in second["requests"] + third["requests"]]
    assert sent == [(2, "window", GPT), (3, "all", GPT)]


def test_continuing_finds_the_server_again_unless_its_address_may_hold_a_secret(satchel, server):
    with_password = server.base_url.replace("://", "://me:secret@")
    assert satchel("ask", "hi", "--model", COMPAT, "--base-url", with_password).status == 0
    assert "secret" not in str(satchel("ask", "-c", "more")) and len(server.received) == 2
    assert server.received[-1].api != "chat"
    assert satchel("ask", "hi", "--model", COMPAT, "--base-url", server.base_url).status == 0
    assert satchel("ask", "-c", "more").status == 0
    assert server.received[-1].api == "chat"


def test_a_turn_that_runs_out_of_steps_is_marked(satchel, server):
    server.script = lambda received: Reply("So far.", [Call("recall", {"query": "x"})])
    ran = satchel("ask", "Go", "--max-steps", "2")
    assert (ran.status, ran.out, len(server.received)) == (0, "So far.\n", 2)
    assert "Cut short" in ran.err


@pytest.mark.parametrize(
    "saved",
    [
        "\n".join(QUESTIONS).encode(),
        ("\r\n\r\n" + "  \r\n \r\n".join(QUESTIONS) + "\r\n").encode("utf-8-sig"),
        "\r\n".join(QUESTIONS).encode("utf-16"),
        "\r".join(QUESTIONS).encode(),
    ],
)
def test_run_reads_questions_as_people_save_them(satchel, server, tmp_path, saved):
    (tmp_path / "my questions.txt").write_bytes(saved)
    ran = satchel("run", tmp_path / "my questions.txt")
    assert [
        text.partition("\n")[0] for role, text in server.received[1].messages if role == "user"
    ] == QUESTIONS
    assert [line.split()[0] for line in ran.out.splitlines()[-3:]] == ["1.1", "2.1", "Total"]


def test_run_reports_the_turns_before_a_failure(satchel, server):
    server.script = ["First.", SPENT_QUOTA]
    ran = satchel("run", "-", "--json", "--model", GPT, stdin=b"One\nTwo\nThree\n")
    assert (ran.status, len(server.received)) == (1, 2)
    assert [turn["answer"] for turn in ran.json["turns"]] == ["First.", ""]
    assert "quota" in ran.json["error"]


def test_a_script_is_not_kept_waiting_for_an_hour(satchel, server):
    server.script = [rate_limit(3600)]
    ran = satchel("ask", "Hi")
    assert ran.status == 1
    assert "3,600 s" in ran.err


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["ask", "Hi"], "--model local"),
        (["ask", "Hi", "--model", GPT], "Set OPENAI_API_KEY"),
        (["ask", "Hi", "--model", "claude-sonnet-5-6"], "Did you mean anthropic:claude-sonnet-5-6?"),
        (["ask", "Hi", "--model", "compat:x"], "--base-url"),
        (["ask", "Hi", "--budget", "lots"], "20k"),
        (["ask", "Hi", "--max-cost", "nan"], "0.50"),
        (["ask", "Hi", "--search", "brave"], "BRAVE_API_KEY"),
        (["ask", "Hi", "--docs", "nowhere"], "not a folder"),
        (["ask", "Hi", "--sql", "nowhere.db"], "nowhere.db"),
        (["ask", "Hi", "--resume", "abc"], "satchel list"),
        (["run", "-"], "holds no question"),
        (["summary"], "no conversation yet"),
        ([], "needs a terminal"),
    ],
)
def test_a_failure_gives_the_cause_and_the_remedy(satchel, arguments, remedy):
    ran = satchel(*arguments)
    assert ran.status != 0
    assert remedy in ran.err


def test_text_in_a_legacy_encoding_is_refused_rather_than_misread(satchel, server):
    ran = satchel("run", "-", stdin="Où est le café?\n".encode("cp1252"))
    assert "Save it as UTF-8" in ran.err
    assert not server.received


@pytest.mark.parametrize(
    ("model", "released", "with_docs"), [(COMPAT, 443, 581), (CLAUDE, 428, 561), (GPT, 446, 585)]
)
def test_a_plain_chat_sends_at_most_a_tenth_more_than_the_first_release(
    satchel, server, tmp_path, model, released, with_docs
):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.txt").write_text("Rain fell on the moor.")
    address = ["--base-url", server.base_url] if model == COMPAT else []
    for options, before in (([], released), (["--docs", folder], with_docs)):
        assert satchel("ask", "hi", "--model", model, *address, *options).status == 0
        sent = server.received[-1]
        assert ("view_page" in sent.tools) == (model != COMPAT)
        schemas = json.dumps(sent.body["tools"], separators=(",", ":"))
        assert count(sent.instructions) + count(schemas) <= 1.1 * before

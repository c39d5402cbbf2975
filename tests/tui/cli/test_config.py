import pytest

from agent.tools.search.setup import SEARCH_CHOICES
from tests.support import GPT
from tui.cli import options


@pytest.fixture
def configure(own_home):
    own_home.mkdir()
    return lambda text, encoding="utf-8": (own_home / "config.toml").write_bytes(text.encode(encoding))


def policy(satchel, *flags):
    return satchel("ask", "Hi", "--json", *flags).json["requests"][0]["policy"]


def test_flags_beat_variables_which_beat_the_config(satchel, server, configure, monkeypatch):
    configure('policy = "window"')
    assert policy(satchel) == "window"
    monkeypatch.setenv("SATCHEL_POLICY", "stub")
    assert policy(satchel) == "stub"
    assert policy(satchel, "--policy", "all") == "all"


def test_the_config_does_not_override_a_resumed_conversation(satchel, server, configure):
    policy(satchel, "--policy", "all")
    configure('policy = "window"')
    assert policy(satchel, "-c") == "all"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_works_as_people_save_and_spell_it(satchel, server, configure, own_home, encoding):
    (own_home / "my notes").mkdir()
    lines = [
        'Policy = "STUB"',
        "",
        'max-steps = "3"',
        'docs = "my notes"',
        'instructions = "Réponds en français."',
    ]
    configure("\r\n".join([*lines, "trim_steps = true", 'allow_host = "intranet"']), encoding)
    assert policy(satchel) == "stub"
    assert server.received[0].instructions.endswith("Réponds en français.")
    assert "search_docs" in server.received[0].tools


def test_a_configured_server_never_gets_another_models_key(satchel, server, web, configure):
    configure(f'model = "compat:mine"\nbase_url = "{web.url("/v1")}"')
    assert satchel("ask", "Hi", "--model", GPT).status == 0
    assert not web.visits


def test_a_server_from_a_variable_never_gets_the_key_of_a_model_from_a_flag(
    satchel, server, web, monkeypatch
):
    monkeypatch.setenv("SATCHEL_BASE_URL", web.url("/v1"))
    assert satchel("ask", "Hi", "--model", GPT).status == 0
    assert not web.visits


def test_a_server_without_a_model_does_not_fall_back_on_a_hosted_one(satchel, server, web):
    assert "--model compat:NAME" in satchel("ask", "Hi", "--base-url", web.url("/v1")).err
    assert not server.received


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("budgte = 5", "Did you mean budget?"),
        ("budget = -5", "budget: '-5' is not a whole number"),
        ('policy = "best"', "policy: 'best' is not one of"),
        ("policy = stub", "line 1"),
        ("[satchel]\nbudget = 500", "under no [heading]"),
        ('api_key = "sk-secret"', "Keys belong in variables"),
        ("theme = 3", "must be text"),
    ],
)
def test_a_bad_config_names_the_file_and_the_fault(satchel, configure, text, complaint):
    configure(text)
    ran = satchel("ask", "Hi")
    assert ran.status == 1
    assert "config.toml" in ran.err
    assert complaint in ran.err
    assert "sk-secret" not in ran.err


def test_the_search_option_offers_every_service():
    assert (*SEARCH_CHOICES, "off") == options.SEARCH_CHOICES

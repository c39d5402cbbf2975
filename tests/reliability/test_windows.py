import pytest

from agent.errors import SatchelError
from agent.history.entries import RequestRecord
from agent.policies import POLICIES
from agent.providers.base import ProviderError
from tests.fakes.server import HttpError, Reply
from tests.scripted import entries, fetch, notices, researcher, researching, tool_texts
from tests.support import CLAUDE, COMPAT, GPT, ask, conversing

SMALL_SERVERS = [
    (COMPAT, "llama.cpp", 8_192, 1),
    (COMPAT, "vllm", 8_192, 1.25),
    ("ollama:fake", "ollama", 4_096, 1.25),
]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(("model", "flavour", "window", "thirst"), SMALL_SERVERS)
async def test_ten_turns_of_large_pages_never_overflow(server, policy, model, flavour, window, thirst):
    server.flavour, server.window, server.thirst = flavour, window, thirst
    async with researching(server, model=model, base_url_model=model, policy=policy) as chat:
        for number in range(10):
            await ask(chat, f"topic{number}: {['450 300 40', '60', '250 5'][number % 3]}")
    assert server.rejections == []
    assert all(each.usage.input < window * 0.9 for each in server.received)
    assert all(turn.answer and len(turn.steps) == 2 for turn in chat.log.turns)
    assert "fold failed" not in notices(chat)


async def test_three_huge_pages_in_one_turn_fit_a_32k_model(server):
    server.window = 32_768
    async with researching(server, policy="all") as chat:
        await ask(chat, "moth: 3700 3700 3700")
        await ask(chat, "And?")
    assert all(len(outcome.result.text) > 230_000 for outcome in chat.log.outcomes.values())
    assert [text[:8] for text in tool_texts(server.received[1])] == ["The moth"] * 3
    assert "the ceiling cut r1" in notices(chat)
    assert server.rejections == []


@pytest.mark.parametrize(
    ("model", "flavour"),
    [(CLAUDE, ""), (GPT, ""), (COMPAT, "llama.cpp"), (COMPAT, "vllm"), (COMPAT, "openrouter")],
)
async def test_an_overflow_is_explained_retried_tighter_and_not_met_again(server, model, flavour):
    server.flavour = flavour
    async with researching(server, model=model, policy="all") as chat:
        await ask(chat, "moth: 400")
        server.window = 12_000
        await ask(chat, "wasp: 400")
        assert len(server.rejections) == 1
        await ask(chat, "And?")
    assert len(server.rejections) == 1
    assert "Trying once more with a tighter request" in notices(chat)
    assert all(turn.answer for turn in chat.log.turns)


async def test_an_overflow_is_retried_only_once_and_the_next_turn_works(server):
    server.script = [HttpError(413), HttpError(413), "Fine."]
    async with researching(server) as chat:
        with pytest.raises(ProviderError, match="too large"):
            await ask(chat, "One")
        await ask(chat, "Two")
        assert chat.limits.ceiling > 100_000
    assert (len(server.received), chat.log.turns[-1].answer) == (3, "Fine.")


async def test_a_server_that_never_states_its_limit_does_not_leave_the_chat_stuck(server):
    async with researching(server, model=GPT, policy="all") as chat:
        server.window = 9_000
        with pytest.raises(SatchelError):
            await ask(chat, "wasp: 1500")
        await ask(chat, "wasp: 1500")
    assert chat.log.turns[-1].answer


async def test_a_limit_on_tokens_a_minute_tightens_requests_but_is_not_the_window(server):
    def limited(received):
        asked = sum(block.tokens for block in received.blocks) + received.body["max_output_tokens"]
        said = f"Request too large for gpt on tokens per min (TPM): Limit 30000, Requested {asked}."
        return HttpError(429, said, code="rate_limit_exceeded") if asked > 30_000 else researcher(received)

    server.script = limited
    async with researching(server, model=GPT, policy="all") as chat:
        await ask(chat, "moth: 2000")
        await ask(chat, "And?")
        assert chat.limits.window == 922_000
    assert notices(chat).count("tighter request") == 1


async def test_silent_truncation_is_pointed_out_and_not_learned_from(server):
    server.script = [Reply("Eh?", input_tokens=2_050)]
    async with researching(server) as chat:
        await ask(chat, "word " * 20_000)
        assert chat.models.scale(COMPAT) == 1
    assert "the server reports 2,050" in notices(chat)


@pytest.mark.parametrize("model", ["ollama:fake", COMPAT])
async def test_ollamas_real_window_is_learned_after_a_slight_truncation(server, model):
    server.flavour, server.window, server.loads_when_asked = "ollama", 4_096, False
    async with researching(server, model=model, base_url_model=model, context_window=32_000) as chat:
        await ask(chat, "word " * 5_000)
        assert (chat.limits.window, chat.models.scale(model)) == (4_096, 1)
    assert "truncated the request" in notices(chat)


async def test_a_template_that_drops_tools_is_pointed_out_once(server, capsys):
    server.supports_tools = False
    async with conversing(server) as chat:
        await ask(chat, "One")
        await ask(chat, "Two")
    assert capsys.readouterr().out.count("leaves tools out") == 1


@pytest.mark.parametrize(
    "options",
    [{"policy": "stub", "keep_turns": 0}, {"policy": "evidence"}, {"policy": "window", "budget": 3_500}],
    ids=lambda options: options["policy"],
)
async def test_the_trimmed_prefix_is_byte_identical_across_steps_and_a_restart(server, options):
    async with researching(server, trim_steps=True, **options) as chat:
        for topic in ("moth", "wasp"):
            await ask(chat, f"{topic}: 150")
        server.script = [Reply(calls=[fetch(30, topic)]) for topic in ("a", "b", "c")]
        await ask(chat, "Go on.")
    *_, second, third, fourth = (each.body["messages"] for each in server.received)
    assert second[:-1] == third[: len(second) - 1]
    assert third[:-1] == fourth[: len(third) - 1]
    assert "result left out" in fourth[-3]["content"]
    assert "left out" not in fourth[-1]["content"]
    async with researching(server, resume="") as chat:
        await ask(chat, "Go on.", replace_last=True)
    opening = server.received[4].body["messages"]
    assert server.received[8].body["messages"] == opening
    assert len(entries(chat, RequestRecord)) == len(server.received)

from dataclasses import replace
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.accounting.framing import framing_for
from agent.accounting.limits import Limits
from agent.evidence.turn_end import closing_entries
from agent.history.entries import Question, Reply, Result, Setup, Steer, Summary, Withdrawal
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall, ToolOutput
from agent.history.turns import Turn
from agent.planning.plan import Situation
from agent.planning.planner import plan_request
from agent.policies import POLICIES
from agent.settings import Choices
from agent.tools.fetch.fetch_page import FetchPage
from tests.scripted import check_request
from tests.support import CLAUDE, COMPAT, GPT, prose, research

SETUP = Setup("Research it.", (FetchPage.schema,))
TEXTS = st.sampled_from(["", " ", "Yes.", prose("long", 40)])
CALLS = st.lists(
    st.builds(
        ToolCall,
        st.sampled_from(["a", "b", "call 1!", "x" * 80]),
        st.sampled_from(["fetch_page", "no such tool"]),
        st.sampled_from(["{}", "", '{"url": ', "[1]", f'{{"url": "{"語" * 300}"}}']),
    ),
    max_size=3,
    unique_by=lambda call: call.id,
)
PAGES = ["", "Short.", prose("moth", 30), prose("wasp", 250), "語彙" * 600 + prose("newt", 150)]
ACTIONS = st.sampled_from(["pin", "drop", None])


@cache
def page(index):
    return Result("", ToolCall("", "", ""), PAGES[index])


@st.composite
def logs(draw):
    log = Log()
    for number in range(turns := draw(st.integers(1, 6))):
        log.append(Question(draw(st.sampled_from(["Why?", prose("asked", 8)]))))
        for _ in range(draw(st.integers(0, 3))):
            calls = draw(CALLS)
            log.append(Reply(AssistantMessage(draw(TEXTS), tuple(calls))))
            answered = draw(st.permutations(calls))[draw(st.sampled_from([0, 0, 0, 1, 2])) :]
            for call in answered:
                result = page(draw(st.integers(0, len(PAGES) - 1)))
                log.append(replace(result, id=f"r{len(log.result_ids) + 1}", call=call))
            if not calls or len(answered) < len(calls):
                break
        if number < turns - 1 or draw(st.booleans()):
            for entry in closing_entries(log, Limits(8_192), draw(TEXTS)):
                log.append(entry)
            if draw(st.integers(0, 4)) == 0:
                log.append(Summary(draw(TEXTS), draw(st.integers(1, len(log.turns))), "edit"))
            if draw(st.integers(0, 6)) == 0:
                log.append(Withdrawal())
        if log.outcomes and draw(st.booleans()):
            outcome = draw(st.sampled_from(list(log.outcomes.values())))
            log.append(Steer(outcome.turn, outcome.result.id, draw(ACTIONS)))
        if log.turns and draw(st.booleans()):
            log.append(Steer(draw(st.integers(1, len(log.turns))), None, draw(ACTIONS)))
    return log


def situation(log, choices, limits, **more):
    turns = list(log.turns)
    if not turns or turns[-1].is_answered:
        turns.append(Turn(len(turns) + 1, len(log.entries), Question("And?")))
    position, summary = log.summaries[-1] if log.summaries else (-1, None)
    return Situation(SETUP, turns, choices, limits, summary, position, steered=frozenset(log.steered), **more)


@settings(max_examples=40)
@given(logs(), st.randoms(use_true_random=True))
def test_any_log_gives_a_valid_request_within_the_ceiling(log, random):
    before = list(log.entries)
    for policy in [*POLICIES] * 2:
        model = random.choice([CLAUDE, GPT, COMPAT])
        budget, ceiling = random.choice([1, 400, 3_000, 30_000]), int(1_200 * 20 ** random.random() ** 2)
        choices = Choices(model, policy, budget, random.randrange(3), random.random() < 0.5)
        scale, may_fold = random.choice([0.8, 1, 1, 1.3]), random.random() < 0.5
        plan = plan_request(
            situation(log, choices, Limits(None, ceiling), scale=scale, may_fold=may_fold, cache="5m")
        )
        check_request(plan.request)
        assert plan.estimate.total <= ceiling
        assert scale != 1 or plan.estimate == framing_for(model).compose(plan.request)
        assert plan.situation.turns[-1].question.message in plan.request.messages
    assert log.entries == before


def test_the_instructions_the_tools_and_the_answer_are_counted_against_the_window():
    log, limits = Log(research(*[50] * 7)), Limits(8_000)
    long_setup = replace(SETUP, instructions=prose("rule", 130))
    plan = plan_request(replace(situation(log, Choices(COMPAT, "all"), limits), setup=long_setup))
    assert plan.estimate.instructions > 1_900
    assert plan.estimate.total + plan.request.max_output <= 8_000
    assert "the ceiling cut r" in plan.warnings[0]


def test_chinese_text_is_seen_as_over_budget():
    log = Log(research(1))
    log.append(Question("研究表明缓存能够显著降低成本，但并非总是如此。" * 870))
    log.append(Reply(AssistantMessage("好。")))
    for policy in ("window", "summary"):
        plan = plan_request(situation(log, Choices(GPT, policy, 8_000), Limits()))
        assert plan.estimate.history < 8_000


def test_a_cut_says_where_recall_goes_on():
    log = Log(research(2_000)[:3])
    output = plan_request(situation(log, Choices(CLAUDE, "all"), Limits(8_192))).request.messages[-1]
    assert isinstance(output, ToolOutput)
    head, _, note = output.text.rpartition("\n")
    assert log.outcomes["r1"].result.text.startswith(head)
    assert f'id "r1" and offset {len(head)}' in note

import asyncio
import re
from contextlib import AsyncExitStack, aclosing
from dataclasses import astuple
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from agent.events import Sending
from agent.history.forking import forked
from agent.history.log import Log
from agent.loop import run_turn
from agent.planning.planner import plan_request
from agent.policies import POLICIES
from agent.steering.actions import choose, fold_earlier, toggle
from agent.steering.undoing import undo
from tests.scripted import check_log, check_request, researcher, researching
from tests.support import CLAUDE, COMPAT, GPT

CEILING = 4_000
QUESTIONS = st.sampled_from(["Why, {}?", "{}: 5", "{}: 60 10", "{}: 260"])


def check_plan(plan):
    check_request(plan.request)
    assert sum(astuple(plan.estimate)) == plan.estimate.total <= CEILING
    assert len(plan.trace.sent) == len(plan.request.messages)


def check_marks(log, plan):
    """Each message is where its mark says. `faithful` keeps every question and address in the summary."""
    sent = {item.position: item.message for item in plan.items}
    for turn in log.turns:
        names = {turn.position: turn.question.text}
        names |= {each.position: each.result.sources[0].url for each in turn.outcomes if each.result.sources}
        for position, name in names.items():
            form, _ = plan.form_of(position)
            if form == "whole":
                assert sent[position] == log.entries[position].message
            elif form == "summary" and not plan.fold:
                assert name in plan.summary.text
            elif form == "dropped":
                assert position not in sent or "removed" in sent[position].text
        for each in turn.outcomes:
            if "drop" in (turn.steering, each.steering):
                assert plan.form_of(each.position)[0] in ("dropped", "summary")


def faithful(received):
    if received.tools:
        return researcher(received)
    given = received.messages[-1][1]
    return (
        "; ".join(dict.fromkeys(re.findall(r"q\d+: [\d ]*\d|Why, q\d+\?|https://\S+/\d+", given)))
        or "Nothing."
    )


class Chatting(RuleBasedStateMachine):
    def __init__(self, server):
        super().__init__()
        self.server, self.runner, self.stack = server, asyncio.Runner(), AsyncExitStack()
        self.server.script, self.numbers = faithful, count()
        self._open(budget=600)
        self.send("{}: 40", False, None)

    def _open(self, **options):
        opening = researching(self.server, ceiling=CEILING, **options)
        self.chat = self.runner.run(self.stack.enter_async_context(opening))

    def _follow(self, events, stop_after):
        async def follow():
            seen = count()
            async with aclosing(events):
                async for event in events:
                    if isinstance(event, Sending):
                        check_plan(event.plan)
                    if next(seen) == stop_after:
                        return

        self.runner.run(follow())

    def teardown(self):
        self.runner.run(self.stack.aclose())
        self.runner.close()

    @rule(
        question=QUESTIONS, again=st.sampled_from([False, False, True]), stop=st.none() | st.integers(0, 14)
    )
    def send(self, question, again, stop):
        question = question.format(f"q{next(self.numbers)}")
        self._follow(run_turn(self.chat, question, replace_last=again), stop)

    @rule(policy=st.sampled_from(list(POLICIES)), trim_steps=st.booleans(), question=QUESTIONS)
    def switch_policy_and_send(self, policy, trim_steps, question):
        choose(self.chat, policy=policy, trim_steps=trim_steps)
        self.send(question, False, None)

    @rule(model=st.sampled_from([CLAUDE, GPT, COMPAT]))
    def switch_model(self, model):
        notice = choose(self.chat, model=model)
        self.runner.run(self.chat.record(self.chat.choices, notice))

    @rule(action=st.sampled_from(["pin", "drop"]), data=st.data())
    def steer(self, action, data):
        turn = data.draw(st.integers(1, len(self.chat.log.turns)))
        result_id = data.draw(st.sampled_from([None, *self.chat.log.outcomes]))
        self.runner.run(toggle(self.chat, action, turn, result_id))

    def _can_fold(self):
        log = self.chat.log
        return any(turn.steering != "drop" and not turn.is_in(log.summary) for turn in log.turns)

    @precondition(_can_fold)
    @rule(stop=st.none() | st.integers(0, 1))
    def fold(self, stop):
        self._follow(self.chat.narrate(fold_earlier(self.chat)), stop)

    @precondition(lambda self: (turn := self.chat.log.withdrawn) and turn.number == len(self.chat.log.turns))
    @rule()
    def undo(self):
        withdrawn = self.chat.log.withdrawn
        self.runner.run(undo(self.chat))
        restored = self.chat.log.turns[-1]
        assert [each.message for each in restored.items()] == [each.message for each in withdrawn.items()]

    @rule(data=st.data())
    def fork(self, data):
        log = self.chat.log
        copy = Log(forked(log, data.draw(st.integers(1, len(log.turns))))[0])
        check_log(copy)
        for ours, theirs in zip(copy.turns, log.turns, strict=False):
            assert (ours.question, ours.answer, ours.dropped) == (
                theirs.question,
                theirs.answer,
                theirs.dropped,
            )

    @rule()
    def restart(self):
        before = self.chat
        self.runner.run(self.stack.aclose())
        self._open(resume=before.journal.id)
        assert self.chat.log.entries == before.log.entries

    @invariant()
    def the_log_and_the_next_request_are_valid(self):
        check_log(self.chat.log)
        check_plan(plan := plan_request(self.chat.situation("And?")))
        check_marks(self.chat.log, plan)
        assert self.server.rejections == []


def test_any_mix_of_sends_stops_switches_pins_folds_and_restarts_stays_valid(server):
    run_state_machine_as_test(
        lambda: Chatting(server), settings=settings(max_examples=8, stateful_step_count=25)
    )


def test_a_walk_through_the_rules_that_chance_seldom_allows(server):
    walk = Chatting(server)
    try:
        for step in (
            lambda: walk.send("{}: 5", True, None),
            walk.undo,
            lambda: walk.fold(None),
            walk.restart,
        ):
            step()
            walk.the_log_and_the_next_request_are_valid()
        assert "q0: 40" in walk.chat.log.summary.text
    finally:
        walk.teardown()

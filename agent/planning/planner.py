"""log ─▶ policy view ─▶ pins ─▶ ceiling ─▶ pairing check ─▶ request and its composition."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from agent.accounting.framing import framing_for
from agent.errors import SatchelError
from agent.history.entries import Summary
from agent.history.messages import AssistantMessage, Message, ToolOutput, UserMessage
from agent.history.request import Composition, Request
from agent.history.turns import Item, Outcome, Turn
from agent.planning import pins
from agent.planning.ceiling import Ceiling
from agent.planning.images import within_limits
from agent.planning.pairing import paired
from agent.planning.plan import Plan, Situation
from agent.planning.summary_sizes import modelled_summary_tokens
from agent.policies import POLICIES
from agent.policies.base import History, Size, View


class QuestionTooLarge(SatchelError):
    pass


def plan_request(situation: Situation) -> Plan:
    """Pure, but it counts tokens: call it off the UI loop."""
    setup, current, limits = situation.setup, situation.turns[-1], situation.limits
    framing = framing_for(model := situation.choices.model)
    instructions, schemas = framing.instructions(setup.instructions), framing.schemas(setup.tools)

    def measure(item: Item) -> int:
        return item.sizes.setdefault(model, framing.message(item.message))

    def size(items: Iterable[Item]) -> int:
        return sum([item.sizes.get(model) or measure(item) for item in items])

    # Budgets ignore the calibration, so that learning from a bill never moves a policy's cut.
    history = _history(situation, size)
    view = POLICIES[situation.choices.policy].view(history)
    turns = dict(view.turns)
    if situation.choices.trim_steps:
        turns[current.number] = _with_read_results_stubbed(current, turns[current.number])
    if noted := current.noted_until:
        pairs = zip(turns[current.number], current.items(Outcome.stub), strict=True)
        turns[current.number] = [stub if item.position < noted else item for item, stub in pairs]

    stand_ins = size(paired(current.items())) - size(current.items())  # for calls that are still running
    room = _room(situation, instructions + schemas, size) - stand_ins
    steered = (situation.turns[number - 1] for number in sorted(situation.steered))
    pinned = pins.honour(
        (turn for turn in steered if turn.steering != "drop"), _pin_room(current, room, size), size
    )
    for number in pinned.minimum:
        turns[number] = pins.merged(situation.turns[number - 1], turns.get(number, ()), pinned)
    turns = dict(sorted(turns.items()))

    unseen = within_limits(turns, situation.turns, limits.most_images) if situation.has_images else ""
    summary, stands_for = _summary(situation, view, history)
    cuts = Ceiling(turns, summary, situation.turns, pinned, room, size, situation.ruler).enforce()
    items = list(paired(chain(summary, *turns.values())))

    results = size(item for item in items if isinstance(item.message, ToolOutput))
    images = sum(framing.images(item.message) for item in items) if situation.has_images else 0
    parts = instructions, schemas, size(items) - results, results - images
    estimate = Composition(*(int(part * situation.scale) for part in parts))
    request = Request(
        setup.instructions,
        setup.tools,
        tuple(_message(item, situation.native_from) for item in items),
        max_output=limits.answer,
        tools_allowed=situation.tools_allowed,
        cache=situation.cache,
        breakpoints=_breakpoints(items, view.unsettled),
        cache_key=situation.cache_key,
        effort=situation.choices.effort,
    )
    ceiling_note = cuts and f"To fit the request, the ceiling {cuts}."
    return Plan(
        situation,
        items,
        request,
        replace(estimate, tool_results=estimate.tool_results + images, images=images),
        stands_for if summary else None,
        view.fold,
        tuple(filter(None, (view.warning, *pinned.warnings, unseen, ceiling_note))),
    )


def _history(situation: Situation, size: Size) -> History:
    return History(
        earlier=[turn for turn in situation.turns[:-1] if turn.steering != "drop"],
        current=situation.turns[-1],
        summary=situation.summary,
        summary_is_wanted=situation.summary_is_wanted,
        may_fold=situation.may_fold,
        budget=situation.limits.budget(situation.choices.budget),
        keep_turns=situation.choices.keep_turns,
        size=size,
    )


def _room(situation: Situation, prefix: int, size: Size) -> int:
    """The tokens left for messages, before calibration."""
    # A low scale may come from small requests, which are mostly framing, so it never buys more room.
    ceiling, scale = situation.limits.ceiling, max(situation.scale, 1)
    room, question = int(ceiling / scale) - prefix, size(situation.turns[-1].items()[:1])
    least = question + sum(each.tokens for _, each in situation.turns[-1].interjections[-1:])
    if question > room:
        raise QuestionTooLarge(
            f"The question ({int(question * scale):,} tokens) and the instructions and tools "
            f"({int(prefix * scale):,}) do not fit in a request of {ceiling:,} tokens.",
            "Shorten it, put long text in a --docs folder, raise --ceiling or --context-window, "
            "or choose a larger model.",
        )
    return room if situation.history_cap is None else min(room, max(situation.history_cap, least))


def _pin_room(current: Turn, room: int, size: Size) -> int:
    """Pins never squeeze out the question, and leave a turn that calls tools some room to work in."""
    return room - max(size(current.items()[:1]), min(size(current.items()), room // 4))


def _with_read_results_stubbed(turn: Turn, items: Sequence[Item]) -> list[Item]:
    newest = turn.steps[-1].position if turn.steps else 0
    pairs = zip(items, turn.items(Outcome.stub), strict=True)
    whole = {outcome.position for outcome in turn.outcomes if outcome.result.is_wanted_whole}
    return [
        stub if item.position < newest and stub.form == "stub" and item.position not in whole else item
        for item, stub in pairs
    ]


def _summary(situation: Situation, view: View, history: History) -> tuple[list[Item], Summary | None]:
    """The summary's message, if the request has one, and the summary. One that awaits a fold is modelled."""
    if fold := view.fold:
        tokens = modelled_summary_tokens(fold.through, history.budget)
        text = f"[The summary of turns 1-{fold.through} will be written when you send. Its size is modelled.]"
        modelled = Summary(text, fold.through, tokens=tokens, omitted=fold.omitted)
        return [Item(-1, 0, "summary", UserMessage(text, tokens))], modelled
    if view.with_summary and (summary := situation.summary):
        return [Item(situation.summary_position, 0, "summary", summary.message)], summary
    return [], None


def _message(item: Item, native_from: int) -> Message:
    if item.position < native_from and isinstance(item.message, AssistantMessage):
        return replace(item.message, native=None)
    return item.message


def _breakpoints(items: Sequence[Item], unsettled: int) -> tuple[int, ...]:
    """The question that ends the settled history, and the one before: where the last turn wrote its cache."""
    questions = [at for at, item in enumerate(items) if not at or item.turn != items[at - 1].turn]
    return tuple(questions[: max(len(questions) - unsettled, 0)][-2:])

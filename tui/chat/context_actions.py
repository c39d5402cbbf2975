"""Actions that change, or look into, what a request carries."""

from functools import partial
from typing import Any

from agent.errors import SatchelError
from agent.history.entries import Steering
from agent.policies import POLICIES
from agent.steering import actions as steering
from tui.chat.controller import Action, Controller
from tui.parsing import SMALLEST_BUDGET, whole_number


async def choose(chat: Controller, **changes: Any) -> None:
    conversation = chat.conversation
    if all(getattr(conversation.choices, name) == value for name, value in changes.items()):
        return
    notice = steering.choose(conversation, **changes)
    notices = [notice] if conversation.log.turns else []
    await conversation.record(conversation.choices, *notices)


async def _policy(chat: Controller, name: str) -> None:
    names = list(POLICIES)
    following = names[(names.index(chat.conversation.choices.policy) + 1) % len(names)]
    if name and name.lower() not in POLICIES:
        raise SatchelError(f"There is no policy {name!r}.", f"Choose from {', '.join(names)}.")
    await choose(chat, policy=name.lower() or following)


async def _number(name: str, least: int, chat: Controller, text: str) -> None:
    from tui.screens.dialogs import Ask

    title, now = name.replace("_", " ").capitalize(), getattr(chat.conversation.choices, name)
    if answer := text or await chat.view.ask(Ask(title, value=f"{now:,}")):
        await choose(chat, **{name: whole_number(answer, least)})


async def _trim_steps(chat: Controller, text: str) -> None:
    wanted = {"on": True, "off": False}.get(text.lower(), not chat.conversation.choices.trim_steps)
    await choose(chat, trim_steps=wanted)


async def _steer(action: Steering, chat: Controller, text: str) -> None:
    """Without an argument: what the transcript's cursor is on, or else the last turn."""
    text = text.lower().removeprefix("turn").strip()
    if text.startswith("r"):
        target: tuple[int, str | None] = 0, text
    elif text:
        target = whole_number(text), None
    else:
        target = chat.view.transcript.cursor_target or (len(chat.conversation.log.turns), None)
    await steer(chat, action, *target)


async def steer(chat: Controller, action: Steering, turn: int, result_id: str | None) -> None:
    done = await steering.toggle(chat.conversation, action, turn, result_id)
    name, summary = result_id or f"Turn {turn}", chat.conversation.log.summary
    outcome = {"pin": "is pinned.", "drop": "is dropped.", None: "follows the policy again."}[done.action]
    if done.action == "drop" and chat.conversation.log.turns[done.turn - 1].is_in(summary):
        outcome += " What the summary says of it stays until you edit that."
    chat.view.say(f"{name} {outcome}")


async def fold(chat: Controller, focus: str) -> None:
    chat.run(lambda: steering.fold_earlier(chat.lead, focus))


async def _summary(chat: Controller, _: str) -> None:
    from tui.screens.summary import SummaryScreen

    await chat.startup.libraries()
    focus = await chat.view.ask(SummaryScreen(chat.conversation))
    if focus is not None:
        await fold(chat, focus)
        await chat.runner.finished()
        if chat.view.transcript.screen.is_active:
            await _summary(chat, "")


async def _request(chat: Controller, name: str) -> None:
    from tui.screens.inspector import Inspector

    await chat.startup.libraries()
    inspector = await Inspector.prepare(chat.conversation, chat.view.draft(), name, partial(steer, chat))
    inspector.open(chat.view.transcript)


async def _compare(chat: Controller, _: str) -> None:
    from tui.screens.compare import Compare

    await chat.startup.libraries()
    if best := await chat.view.ask(Compare(chat.conversation)):
        await choose(chat, policy=best)


ACTIONS: dict[str, Action] = {
    "policy": _policy,
    "budget": partial(_number, "budget", SMALLEST_BUDGET),
    "keep-turns": partial(_number, "keep_turns", 0),
    "trim-steps": _trim_steps,
    "pin": partial(_steer, "pin"),
    "drop": partial(_steer, "drop"),
    "fold": fold,
    "summary": _summary,
    "request": _request,
    "compare": _compare,
}

"""Actions that change, or look into, what a request carries."""

from functools import partial
from typing import Any

from agent.errors import SatchelError
from agent.history.entries import Steering
from agent.policies import POLICIES
from agent.steering import actions as steering
from tui.chat.screen import Action, Chat
from tui.parsing import SMALLEST_BUDGET, whole_number


async def choose(chat: Chat, **changes: Any) -> None:
    conversation = chat.conversation
    if all(getattr(conversation.choices, name) == value for name, value in changes.items()):
        return
    notice = steering.choose(conversation, **changes)
    # Every policy is forecast already, so a switch only has to be drawn.
    chat.show_figures() if changes.keys() == {"policy"} else chat.changed()
    await conversation.record(conversation.choices, *[notice] * bool(conversation.log.turns))
    chat.transcript.sync()


async def _policy(chat: Chat, name: str) -> None:
    names = list(POLICIES)
    following = names[(names.index(chat.conversation.choices.policy) + 1) % len(names)]
    if name and name.lower() not in POLICIES:
        raise SatchelError(f"There is no policy {name!r}.", f"Choose from {', '.join(names)}.")
    await choose(chat, policy=name.lower() or following)


async def _number(name: str, least: int, chat: Chat, text: str) -> None:
    from tui.screens.dialogs import Ask

    title, now = name.replace("_", " ").capitalize(), getattr(chat.conversation.choices, name)
    if answer := text or await Ask(title, value=f"{now:,}").answer(chat):
        await choose(chat, **{name: whole_number(answer, least)})


async def _trim_steps(chat: Chat, text: str) -> None:
    wanted = {"on": True, "off": False}.get(text.lower(), not chat.conversation.choices.trim_steps)
    await choose(chat, trim_steps=wanted)


async def _steer(action: Steering, chat: Chat, text: str) -> None:
    """Without an argument: what the transcript's cursor is on, or else the last turn."""
    text = text.lower().removeprefix("turn").strip()
    if text.startswith("r"):
        target: tuple[int, str | None] = 0, text
    elif text:
        target = whole_number(text), None
    else:
        target = chat.transcript.cursor_target or (len(chat.conversation.log.turns), None)
    await steer(chat, action, *target)


async def steer(chat: Chat, action: Steering, turn: int, result_id: str | None) -> None:
    done = await steering.toggle(chat.conversation, action, turn, result_id)
    name, summary = result_id or f"Turn {turn}", chat.conversation.log.summary
    outcome = {"pin": "is pinned.", "drop": "is dropped.", None: "follows the policy again."}[done.action]
    if done.action == "drop" and summary and done.turn <= summary.through:
        outcome += " What the summary says of it stays until you edit that."
    chat.say(f"{name} {outcome}")
    chat.changed()


async def fold(chat: Chat, focus: str) -> None:
    chat.runner.start(lambda: steering.fold_now(chat.conversation, focus))


async def _summary(chat: Chat, _: str) -> None:
    from tui.screens.summary import SummaryScreen

    await chat.startup.libraries()
    focus = await SummaryScreen(chat.conversation).answer(chat)
    chat.changed()
    if focus is not None:
        await fold(chat, focus)
        await chat.runner.finished()
        if chat.is_active:
            await _summary(chat, "")


async def _request(chat: Chat, name: str) -> None:
    from tui.screens.inspector import Inspector

    await chat.startup.libraries()
    inspector = await Inspector.prepare(chat.conversation, chat.draft(), name, partial(steer, chat))
    chat.app.push_screen(inspector)


async def _compare(chat: Chat, _: str) -> None:
    from tui.screens.compare import Compare

    await chat.startup.libraries()
    if best := await Compare(chat.conversation).answer(chat):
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

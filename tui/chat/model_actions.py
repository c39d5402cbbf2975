"""Choosing a model, on the first run and later."""

import asyncio
from typing import Any, get_args

from agent.errors import SatchelError
from agent.providers.effort import nearest_level
from agent.providers.endpoint import locate
from agent.providers.keys import clean_key, find_key, likely_owners, save_key
from agent.providers.names import FORMS
from agent.providers.services import COMPAT, HOSTED, LM_STUDIO, OLLAMA, Service, service_of
from agent.settings import Effort
from tui.chat.context_actions import choose
from tui.chat.controller import Controller
from tui.chat.setup_price import next_request, price_lines
from tui.parsing import model_name

_USUAL_SERVER = OLLAMA.address.removesuffix("/v1")


async def choose_model(chat: Controller, typed: str) -> None:
    """With no model to fall back on, a step that fails or is abandoned leads back to the list."""
    from tui.screens.model_picker import ModelPicker

    if typed:
        await _use(chat, model_name(typed))
        return
    current, models = chat.conversation.choices.model, chat.workspace.models
    # The first-run screen lists no model, so it does not wait on the keyring.
    keyed = [service for service in HOSTED if current and await models.can_reach(service.suggested[0])]
    while choice := await chat.view.ask(ModelPicker(current, keyed)):
        if choice == "tour":
            chat.view.app.exit("tour")
            return
        try:
            if await _follow(chat, choice):
                return
        except SatchelError as error:
            chat.view.complain(error)


async def choose_effort(chat: Controller, typed: str) -> None:
    from tui.screens.dialogs import Pick

    conversation, efforts = chat.conversation, get_args(Effort)
    effort: Any = typed.lower() or await chat.view.ask(Pick("How hard should the model think?", efforts))
    if effort is None or effort == conversation.choices.effort:
        return
    if effort not in efforts:
        raise SatchelError(f"There is no effort {typed[:40]!r}.", f"Choose from {', '.join(efforts)}.")
    await chat.startup.libraries()
    model = conversation.choices.model
    before = await asyncio.to_thread(next_request, conversation) if model else None
    await choose(chat, effort=effort)
    level = nearest_level(effort, conversation.models.efforts(model))
    lines = [f"Effort is now {effort}."]
    if effort not in ("default", level):
        lines.append(f"The nearest that this model has is {level}." if level else "This model has no levels.")
    if before:
        lines += price_lines(before, await asyncio.to_thread(next_request, conversation))
    chat.view.say("\n".join(lines))


async def _follow(chat: Controller, choice: str) -> bool:
    if choice == "key":
        service = await _take_key(chat)
        return service is not None and await _use(chat, service.suggested[0])
    if choice == "server":
        model = await _take_server(chat)
    elif choice == "other":
        model = await _ask(chat, "Another model", FORMS)
    else:
        model = choice
    return bool(model) and await _use(chat, model_name(model))


async def _use(chat: Controller, model: str) -> bool:
    service, models = service_of(model), chat.workspace.models
    lacks_key = service.is_hosted and not await asyncio.to_thread(find_key, service.prefix)
    if lacks_key and not await _take_key(chat, service):
        return False
    if service is COMPAT and not models.settings.base_url:
        raise SatchelError(f"{model} needs a server.", "Type /model alone, and choose a server there.")
    chat.startup.cancel_connecting()
    await choose(chat, model=model)
    chat.startup.connect()
    await chat.workspace.preferences.set("model", [model, models.base_url(model)])
    return True


async def _ask(chat: Controller, title: str, note: str, value: str = "", *, secret: bool = False) -> str:
    from tui.screens.dialogs import Ask

    return (await chat.view.ask(Ask(title, note, value, secret=secret)) or "").strip()


async def _take_key(chat: Controller, wanted: Service | None = None) -> Service | None:
    """Returns the service that the key is for, or nothing if none was given."""
    variable = wanted.key_variable if wanted else f"the service's variable, such as {HOSTED[0].key_variable}"
    title = f"Paste your {wanted.title} key" if wanted else "Paste an API key"
    note = f"It is kept in the system keyring. Or leave, set {variable}, and start again."
    if not (key := clean_key(await _ask(chat, title, note, secret=True))):
        return None
    likely = likely_owners(key)
    if wanted and wanted not in likely and any(likely[0].key_prefixes):
        raise SatchelError(
            f"That is not a key for {wanted.title}.",
            f"It starts as keys for {' and '.join(each.title for each in likely)} do.",
        )
    if owner := wanted or await _confirm_owner(chat, likely):
        await asyncio.to_thread(save_key, owner.prefix, key)
        chat.workspace.models.forget(owner.prefix)
    return owner


async def _confirm_owner(chat: Controller, likely: list[Service]) -> Service | None:
    """A key must never reach another service, and how it starts is only a hint."""
    from tui.screens.dialogs import Pick

    by_title = {service.title: service for service in (*likely, *HOSTED)}
    return by_title.get(
        await chat.view.ask(Pick("Whose key is it? It is sent there alone", list(by_title))) or ""
    )


async def _take_server(chat: Controller) -> str:
    from agent.providers.listing import served_models
    from tui.screens.dialogs import Pick

    usual = (f"{each.title} is usually at {each.address.removesuffix('/v1')}" for each in (OLLAMA, LM_STUDIO))
    note = "\n".join(("Any server that speaks Chat Completions, such as llama.cpp or vLLM.", *usual))
    if not (address := await _ask(chat, "The server's address", note, _USUAL_SERVER)):
        return ""
    endpoint = locate(f"{COMPAT.prefix}:any", address if "://" in address else f"http://{address}", None)
    served = await served_models(endpoint)
    model = await chat.view.ask(Pick("Its models", served)) if len(served) > 1 else served[0]
    if model:
        chat.workspace.models.use_server(model, endpoint.url)
    return model or ""

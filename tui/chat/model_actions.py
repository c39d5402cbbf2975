"""Choosing a model, on the first run and later."""

import asyncio

from agent.errors import SatchelError
from agent.model_pool import HOSTED
from agent.providers.keys import KEY_VARIABLES, find_key, save_key
from agent.providers.names import default_model, split
from tui.chat.context_actions import choose
from tui.chat.controller import Controller
from tui.parsing import model_name

_USUAL_SERVER = "http://localhost:11434"


async def choose_model(chat: Controller, typed: str) -> None:
    """With no model to fall back on, a step that fails or is abandoned leads back to the list."""
    from tui.screens.model_picker import ModelPicker

    if typed:
        await _use(chat, model_name(typed))
        return
    while choice := await chat.view.ask(ModelPicker(chat.conversation.choices.model)):
        if choice == "tour":
            chat.view.app.exit("tour")
            return
        try:
            if await _follow(chat, choice):
                return
        except SatchelError as error:
            chat.view.complain(error)


async def _follow(chat: Controller, choice: str) -> bool:
    if choice == "key":
        provider = await _take_key(chat)
        return bool(provider) and await _use(chat, default_model(provider))
    if choice == "server":
        model = await _take_server(chat)
    elif choice == "other":
        model = await _ask(
            chat, "Another model", "anthropic:NAME, openai:NAME, ollama:NAME or local:REPO|FILE"
        )
    else:
        model = choice
    return bool(model) and await _use(chat, model_name(model))


async def _use(chat: Controller, model: str) -> bool:
    provider, models = split(model)[0], chat.workspace.models
    if (
        provider in HOSTED
        and not await asyncio.to_thread(find_key, provider)
        and not await _take_key(chat, provider)
    ):
        return False
    if provider == "compat" and not models.settings.base_url:
        raise SatchelError(f"{model} needs a server.", "Type /model alone, and choose a server there.")
    chat.startup.cancel_connecting()
    await choose(chat, model=model)
    chat.startup.connect()
    await chat.workspace.preferences.set("model", [model, models.base_url(model)])
    return True


async def _ask(chat: Controller, title: str, note: str, value: str = "", *, secret: bool = False) -> str:
    from tui.screens.dialogs import Ask

    return (await chat.view.ask(Ask(title, note, value, secret=secret)) or "").strip()


async def _take_key(chat: Controller, provider: str = "") -> str:
    """Returns the provider that the key is for, or nothing if none was given."""
    variables = " or ".join(KEY_VARIABLES[each] for each in ([provider] if provider else HOSTED))
    note = f"It is kept in the system keyring. Or leave, set {variables}, and start again."
    if not (key := await _ask(chat, "Paste an API key", note, secret=True)):
        return ""
    # A key must never reach the other provider, so its prefix decides.
    owner = "anthropic" if "sk-ant-" in key else "openai" if "sk-" in key else provider
    if not owner or owner != (provider or owner):
        raise SatchelError(
            f"That is not a key for {provider or 'Anthropic or OpenAI'}.",
            "Anthropic's start with sk-ant-, and OpenAI's with sk-.",
        )
    await asyncio.to_thread(save_key, owner, key)
    chat.workspace.models.forget(owner)
    return owner


async def _take_server(chat: Controller) -> str:
    from agent.providers.listing import served_models
    from tui.screens.dialogs import Pick

    note = "Ollama, llama.cpp, LM Studio, vLLM or any other that speaks Chat Completions."
    if not (address := await _ask(chat, "The server's address", note, _USUAL_SERVER)):
        return ""
    base_url, served = await asyncio.to_thread(served_models, address)
    model = await chat.view.ask(Pick("Its models", served)) if len(served) > 1 else served[0]
    if model:
        chat.workspace.models.use_server(model, base_url)
    return model or ""

"""The models in use: each is connected once, off the UI loop, and its limits are learned."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from agent.accounting.calibration import Calibration
from agent.accounting.image_tokens import image_rule
from agent.accounting.limits import Limits
from agent.accounting.prices import known_window, listed
from agent.errors import SatchelError
from agent.history.entries import RequestRecord
from agent.progress import Progress
from agent.providers.base import Provider, ProviderError
from agent.providers.effort import expected_levels, thinks
from agent.providers.endpoint import runs_locally
from agent.providers.keys import find_key
from agent.providers.names import is_known_to_see, split
from agent.providers.pace import Pace
from agent.providers.services import COMPAT, EMBEDDED, GROQ, service_at, service_of
from agent.settings import Settings

_SMALLEST_WINDOW = 4_096  # a smaller request that was refused says nothing of the model's limit


@dataclass(slots=True)
class ModelPool:
    settings: Settings
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_warning: Callable[[str], None] = lambda text: None
    labels: dict[str, str] = field(default_factory=dict)  # where a model's name does not say what runs
    paces: defaultdict[str, Pace] = field(default_factory=lambda: defaultdict(Pace))
    _efforts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as servers stated or showed them
    _images: dict[str, Literal["yes", "no", "refused"]] = field(default_factory=dict)
    _providers: dict[str, Provider] = field(default_factory=dict)
    _windows: dict[str, int] = field(default_factory=dict)  # as servers stated them
    # The most that a server takes at once, where that is a rate limit, or is known only from a refusal.
    _allowances: dict[str, int] = field(default_factory=dict)
    _asked_again: set[str] = field(default_factory=set)
    _connecting: asyncio.Lock = field(default_factory=asyncio.Lock)
    _open: AsyncExitStack = field(default_factory=AsyncExitStack)

    def add(self, model: str, provider: Provider) -> None:
        self._providers[model] = provider

    def label(self, model: str) -> str:
        return self.labels.get(model) or model.partition(":")[2] or model

    def base_url(self, model: str) -> str | None:
        """A --base-url that was meant for one kind of server must not draw another provider's key to it."""
        meant = service_of(self.settings.base_url_model or "")
        return self.settings.base_url if service_of(model) in (meant, COMPAT) else None

    def is_local(self, model: str) -> bool:
        """It runs on the user's own hardware, which answers one request at a time."""
        return runs_locally(model, self.settings.base_url or "")

    async def can_reach(self, model: str) -> bool:
        """Whether it has the key or the address that it needs. Contacts nothing."""
        try:
            provider, service = split(model)[0], service_of(model)
            if service.is_hosted:
                return bool(await asyncio.to_thread(find_key, provider))
        except SatchelError:
            return False
        return service is not COMPAT or bool(self.settings.base_url)

    def use_server(self, model: str, base_url: str) -> None:
        self.settings = replace(self.settings, base_url=base_url, base_url_model=model)
        self.forget(split(model)[0])

    def forget(self, kind: str) -> None:
        """That provider's key or server has changed, so its models are connected afresh."""
        for model in [model for model in self._providers if split(model)[0] == kind]:
            del self._providers[model]
            self._windows.pop(model, None)
            self._allowances.pop(model, None)
            self._asked_again.discard(model)

    async def provider(self, model: str) -> Provider:
        if model not in self._providers:
            async with self._connecting:
                if model not in self._providers:
                    self.add(model, await self._connect(model))
        return self._providers[model]

    def limits(self, model: str) -> Limits:
        """The first call loads the price table: keep it off the UI loop."""
        service = service_of(model)
        stated = [window for window in (self.settings.context_window, self._windows.get(model)) if window]
        window = min(stated) if stated else service.window_until_loaded or known_window(self.listed(model))
        # Thinking counts as output. Groq counts the limit itself against its tokens a minute.
        output = (
            32_000 if thinks(model) and service is not GROQ else 8_000 if service.api == "chat" else 16_000
        )
        limits = Limits(window, self.settings.ceiling, output)
        allowed = replace(limits, known_window=min(limits.window, self._allowances.get(model, limits.window)))
        ceiling = allowed.ceiling
        if service.api == "chat":  # its tokeniser is unknown, and may count a quarter more than ours
            ceiling = min(ceiling, (allowed.window - allowed.answer) * 5 // 6)
        return Limits(
            window, ceiling, allowed.answer, image_rule(model).most_images if self.takes_images(model) else 0
        )

    def takes_images(self, model: str) -> bool:
        if self.settings.images != "auto":
            return self.settings.images == "on" and self._images.get(model) != "refused"
        return self._images.get(model, "yes" if is_known_to_see(model) else "no") == "yes"

    def refuse_images(self, model: str) -> None:
        self._images[model] = "refused"

    async def ask_about_images(self, model: str) -> None:
        """Before the tools are settled. A failure to connect is left for the request to meet and report."""
        if (
            self.settings.images == "auto"
            and service_of(model).api == "chat"
            and service_of(model) is not EMBEDDED
        ):
            with suppress(SatchelError):
                await self.provider(model)

    def efforts(self, model: str) -> tuple[str, ...]:
        """The levels that it has, in its service's words."""
        service, url = service_of(model), self.settings.base_url or ""
        expected = expected_levels(service_at(url) if service is COMPAT else service, model.partition(":")[2])
        return self._efforts.get(model, expected)

    def refuse_effort(self, model: str, level: str) -> None:
        """Only the highest levels are lacking one by one."""
        others = tuple(each for each in self.efforts(model) if each != level)
        self._efforts[model] = others if level in ("xhigh", "max") else ()

    def listed(self, model: str) -> str:
        return listed(model, self.settings.base_url)

    def scale(self, model: str) -> float:
        return self.calibrations.get(model, Calibration()).scale

    def learn_window(self, model: str, window: int | None) -> None:
        if window:
            self._windows[model] = window

    def learn_from(self, overflow: ProviderError, refused: RequestRecord) -> None:
        """So that later turns do not run into the same refusal."""
        if overflow.limit and overflow.limit_is_rate:
            self._allowances[refused.model] = overflow.limit
        elif overflow.limit:
            self.learn_window(refused.model, overflow.limit)
        elif refused.estimate.total > _SMALLEST_WINDOW:
            self._allowances[refused.model] = refused.estimate.total

    async def ask_again(self, model: str) -> None:
        """Some servers state a window only once a first request has loaded the model."""
        if self.is_local(model) and model not in {*self._windows, *self._asked_again}:
            provider = await self.provider(model)
            self.learn_window(model, (await provider.facts()).window)
            self._asked_again.add(model)

    async def aclose(self) -> None:
        await self._open.aclose()

    async def _connect(self, model: str) -> Provider:
        base_url, key = self.base_url(model), None
        if service_of(model) is EMBEDDED:
            base_url, key = await self._start_embedded(model, split(model)[1])
        provider = await asyncio.to_thread(_connected, model, base_url, key, self.settings.stall_timeout)
        self._open.push_async_callback(provider.aclose)
        # The price table is loaded meanwhile, off the loop.
        facts, _ = await asyncio.gather(provider.facts(), asyncio.to_thread(known_window, self.listed(model)))
        self.learn_window(model, facts.window)
        if facts.takes_images is not None:
            self._images[model] = "yes" if facts.takes_images else "no"
        if facts.efforts is not None:
            self._efforts[model] = facts.efforts
        if facts.drops_tools:
            self.on_warning(
                f"The chat template of {model} leaves tools out, so it cannot search or read pages. "
                "Start the server with a template that supports tools."
            )
        return provider

    async def _start_embedded(self, model: str, name: str) -> tuple[str, str]:
        from agent.providers.local.server import LocalServer, require
        from agent.providers.local.weights import obtain

        require()
        weights = await obtain(name, lambda progress: self.on_progress(progress), self.on_warning)
        self.labels[model] = weights.label
        self.on_progress(Progress(f"Loading {weights.label}", 0, 0))
        server = await LocalServer.start(weights, self.settings.context_window)
        self._open.push_async_callback(server.stop)
        self.learn_window(model, server.window)
        return server.base_url, server.api_key


def _connected(model: str, base_url: str | None, key: str | None, stall_timeout: float | None) -> Provider:
    from agent.providers.connect import connect

    return connect(model, base_url, key, stall_timeout)

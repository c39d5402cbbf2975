"""Keeps the forecasts up to date, off the UI loop, and never more than one computation at a time."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from agent.accounting.framing import framing_for
from agent.accounting.ledger import Ledger
from agent.accounting.prices import cache_seconds, price_tier
from agent.analysis.forecast import Forecast, forecast
from agent.analysis.under_all import UnderAll
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.entries import Result
from agent.history.messages import UserMessage
from agent.planning.plan import Situation
from agent.policies import POLICIES
from agent.tools.mcp.costs import schema_rows
from tui.sidebar.view import Figures

_SETTLE = 0.05  # seconds for a burst of changes to end, and for a request that is leaving to leave


class Forecaster:
    def __init__(self, conversation: Conversation, show: Callable[[], None]) -> None:
        self.figures = Figures(conversation.log, conversation.choices)
        self.ledger, self.under_all = Ledger(), UnderAll()
        self._conversation = conversation
        self._show = show
        self._draft = ""
        self._attached: Sequence[Result] = ()
        self._is_stale, self._is_working = True, False
        self._changed = asyncio.Event()
        self._changed.set()

    @property
    def is_current(self) -> bool:
        return not (self._changed.is_set() or self._is_working)

    def refresh(self) -> None:
        self._is_stale = True
        self._changed.set()

    def follow_draft(self, text: str) -> None:
        self._draft = text
        if not self.figures.sending:  # the sidebar shows that request, whose end brings a refresh
            self._changed.set()

    def follow_attachments(self, attached: Sequence[Result]) -> None:
        if list(map(id, attached)) != list(map(id, self._attached)):
            self._attached = attached
            self.refresh()

    async def keep_current(self) -> None:
        while True:
            await self._next_change()
            await asyncio.sleep(_SETTLE)
            self._changed.clear()
            self._is_working = True
            self.figures.draft = await asyncio.to_thread(self._draft_tokens)
            if self._is_stale:
                self._is_stale = False
                await self._forecast()
            self._is_working = False
            self._show()

    async def _next_change(self) -> None:
        """Time is a change too: when the provider's cache expires, every price goes up."""
        conversation = self._conversation
        is_cached = any(each.usage.cached for each in self.figures.forecasts.values())
        lifetime = cache_seconds(conversation.choices.model, conversation.settings.cache)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), lifetime / 10 if is_cached else None)
            return
        self._is_stale = True

    def _draft_tokens(self) -> int:
        conversation = self._conversation
        framing, model = framing_for(conversation.choices.model), conversation.choices.model
        tokens = framing.message(UserMessage(self._draft)) - framing.per_message
        return int(tokens * conversation.models.scale(model))

    async def _forecast(self) -> None:
        """The policy in force first, since the others can take far longer in a large conversation."""
        conversation, figures = self._conversation, self.figures
        if not conversation.choices.model:
            figures.problem = "Choose a model with /model."
            return
        situation = await asyncio.to_thread(self._prepare)
        first = situation.choices.policy
        try:
            forecasts = await asyncio.to_thread(self._under, situation, [first])
            figures.forecasts = {**figures.forecasts, **forecasts}
            self._show()
            others = [name for name in POLICIES if name != first]
            figures.forecasts = forecasts | await asyncio.to_thread(self._under, situation, others)
        except SatchelError as error:
            figures.forecasts, figures.problem = {}, str(error)

    def _prepare(self) -> Situation:
        conversation = self._conversation
        self.ledger.catch_up(conversation.log)
        self.under_all.catch_up(conversation.log)
        self.figures.price_tier = price_tier(conversation.models.listed(conversation.choices.model))
        situation = conversation.situation(attached=self._attached)
        self.figures.schemas = schema_rows(situation.setup, situation.choices.model, situation.scale)
        return situation

    def _under(self, situation: Situation, policies: list[str]) -> dict[str, Forecast]:
        cache, summariser = self._conversation.prompt_cache, self._conversation.summary_model
        return {policy: forecast(situation, policy, cache, summariser) for policy in policies}

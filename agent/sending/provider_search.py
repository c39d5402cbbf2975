"""The model provider's own web search: a request apart, to its cheapest model. Only the hits are kept."""

import asyncio
from dataclasses import replace

from agent.accounting.framing import framing_for
from agent.accounting.prices import SEARCH_FEE, price
from agent.conversation import Conversation
from agent.errors import SatchelError, ToolError
from agent.history.entries import RequestRecord, Sent
from agent.history.manifests import Trace
from agent.history.messages import UserMessage
from agent.history.request import Request, Usage
from agent.providers.effort import thinks
from agent.providers.names import cheapest_model
from agent.providers.services import ANTHROPIC, OPENAI, service_of
from agent.sending.billed_request import Outgoing, send
from agent.settings import Effort
from agent.spending.account import Account, Need
from agent.tools.search.hits import Hit

# Anthropic shows a page's words only where the reply cites it.
INSTRUCTIONS = (
    "Search the web once, for the user's words as they are. Then cite each useful result in a short line."
)
_RESULTS = 20_000  # tokens: what one search adds to the input, about
_REPLY, _LONGEST_REPLY = 300, 2_000
_ATTEMPTS, _MAX_WAIT = 2, 10.0
_FOR_THE_ANSWER = 1_500  # tokens of input that the hits add, and of output


def searching_model(model: str) -> str:
    """Empty where that model's provider has no search."""
    return cheapest_model(model) if model and service_of(model) in (ANTHROPIC, OPENAI) else ""


class ProviderSearch:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    @property
    def model(self) -> str:
        return searching_model(self._conversation.choices.model)

    def price(self) -> float:
        """Of a usual search. It may load the price table, so call it off the UI loop."""
        return SEARCH_FEE + (price(self.model, Usage(_RESULTS, _REPLY)) or 0)

    async def ask(self, query: str) -> list[Hit]:
        if not self.model:
            raise ToolError("Only Anthropic's and OpenAI's models have a search of their own.")
        try:
            await self._conversation.models.provider(self.model)
            completion = await send(self._conversation, await asyncio.to_thread(self._outgoing, query))
        except SatchelError as error:
            raise ToolError(error.cause) from error
        search = completion.search
        if not search.pages and (search.fault or not search.count):
            raise ToolError(f"It made no search ({search.fault or 'the model did not try'}).")
        return [Hit(*page) for page in search.pages]

    def _outgoing(self, query: str) -> Outgoing:
        log, model, message = self._conversation.log, self.model, UserMessage(query)
        effort: Effort = "low" if thinks(model) else "default"
        request = Request(INSTRUCTIONS, (), (message,), _LONGEST_REPLY, effort=effort, searches_web=True)
        estimate = replace(framing_for(model).compose(request), tool_results=_RESULTS)
        step, policy = len(log.turns[-1].steps) if log.turns else 0, self._conversation.choices.policy
        record = RequestRecord(len(log.turns), step, policy, model, estimate, purpose="search", searches=1)
        trace = Trace(record, (Sent(-1, note=query, tokens=message.tokens),))
        return Outgoing(request, trace, _ATTEMPTS, _MAX_WAIT, Need(_REPLY, _REPLY, self._kept_back()))

    def _kept_back(self) -> float:
        """Under a cap, a search must leave enough to answer."""
        account, last = Account.of(self._conversation), self._conversation.log.last_answer_request
        if account is None or last is None:
            return 0
        return account.most(last.model, last.estimate.total + _FOR_THE_ANSWER, _FOR_THE_ANSWER)

"""Puts the store, the models and the tools together, for the chat and the headless commands alike."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from agent.conversation import Conversation
from agent.embedding.embedder import Embedder
from agent.errors import SatchelError
from agent.events import Changed
from agent.history.log import Log
from agent.model_pool import ModelPool
from agent.paths import config_folder
from agent.providers.keys import model_with_key
from agent.providers.services import COMPAT, HOSTED, service_of
from agent.retrieval.retriever import Retriever
from agent.settings import Choices, Settings
from agent.tools.base import Tool
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.mcp.config import configured
from agent.tools.mcp.offer import Offer
from agent.tools.mcp.servers import Servers
from agent.tools.recall import Recall
from agent.tools.search.setup import build_scraper, build_search
from agent.tools.search_docs import SearchDocs
from agent.tools.sql.sql_query import SqlQuery
from agent.tools.toolbox import Toolbox
from store.conversations import Conversations, Listing
from store.database import Database, open_database
from store.documents.library import Library
from store.journal import StoredJournal
from store.passages import Passages
from store.preferences import Preferences
from tui.launch import Launch

NO_MODEL = SatchelError(
    "No model is configured.",
    "Use --model local (a free model that runs on this machine), set one of "
    + ", ".join(each.key_variable for each in HOSTED)
    + ", or name a server with --model ollama:NAME or --model compat:NAME --base-url URL. "
    "`satchel demo` needs none of them.",
)


@dataclass(slots=True)
class Workspace:
    launch: Launch
    database: Database
    conversations: Conversations
    preferences: Preferences
    remembered: dict[str, Any]  # the preferences as they were at launch
    recent_questions: list[str]
    models: ModelPool
    tools: list[Tool]
    embedder: Embedder
    documents: Library
    servers: Servers
    _live: dict[str, tuple[Conversation, StoredJournal]] = field(default_factory=dict)  # by id
    _opening_worker: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def first_conversation(self) -> Conversation:
        """The one that the command line asks for. Its model is empty if none is configured."""
        choices = replace(self.launch.choices, model=await self.default_model())
        if self.launch.resume is None:
            return self.start(choices)
        listing = await self.conversations.find(self.launch.resume)
        return await self.resume(listing, choices, **self.launch.insisted)

    def start(self, choices: Choices) -> Conversation:
        return self._open(StoredJournal(self.database), Log(), choices)

    async def resume(self, listing: Listing, otherwise: Choices, **insisted: Any) -> Conversation:
        """With its own choices, unless it has none, or its model is out of reach."""
        if listing.id in self._live:
            return self._live[listing.id][0]
        journal, log, partial = await self.conversations.reopen(listing)
        choices = replace(log.choices if log.choices.model else otherwise, **insisted)
        if not await self.models.can_reach(choices.model):
            choices = replace(choices, model=insisted.get("model", otherwise.model))
        conversation = self._open(journal, log, choices)
        try:
            await conversation.recover(partial)
        except BaseException:
            self.close(conversation)
            raise
        return conversation

    async def add_documents(self, folder: Path) -> None:
        """Gives every open conversation `search_docs`. The next `documents.refresh` reads the files."""
        await self.documents.add(folder)
        for conversation, journal in self._live.values():
            self._equip(conversation, journal)

    async def worker(self, lead: Conversation, name: str) -> Conversation:
        """The lead's research worker of that name: live, stored or new."""
        async with self._opening_worker:
            own = self._live[lead.journal.id][1]
            for conversation, journal in self._live.values():
                if journal.lead is own and journal.title == name:
                    return conversation
            stored = [each for each in await self.conversations.workers(own.key or 0) if each.title == name]
            new = StoredJournal(self.database, name), Log(), ""
            journal, log, partial = await self.conversations.reopen(stored[0]) if stored else new
            journal.lead = own
            lead.log.add_worker(name, log)
            worker = self._open(journal, log, log.choices if log.turns else lead.choices, lead)
            await worker.recover(partial)
            return worker

    def is_open(self, listing: Listing) -> bool:
        return listing.id in self._live

    def close(self, conversation: Conversation) -> None:
        """Lets another Satchel open it. Its workers go with it."""
        own = self._live[conversation.journal.id][1]
        for key, (_, journal) in list(self._live.items()):
            if own in (journal, journal.lead):
                journal.close()
                del self._live[key]

    def close_all(self) -> None:
        while self._live:
            self._live.popitem()[1][1].close()

    async def rename(self, key: int, title: str) -> None:
        title = await self.conversations.rename(key, title)
        for conversation, journal in self._live.values():
            if journal.key == key:
                journal.title = title
                conversation.announce(Changed())

    async def default_model(self) -> str:
        """The configured one, else the one last picked in the chat, else that of whichever key is set."""
        if self.launch.choices.model:
            return self.launch.choices.model
        model, base_url = self.remembered.get("model", ("", None))
        if base_url and not self.models.settings.base_url:
            self.models.use_server(model, base_url)
        if self.launch.settings.base_url and not (model and service_of(model) is COMPAT):
            return ""  # whoever names a server does not expect a hosted model to be asked instead
        if await self.models.can_reach(model):
            return str(model)
        return model_with_key()

    def _open(
        self, journal: StoredJournal, log: Log, choices: Choices, lead: Conversation | None = None
    ) -> Conversation:
        conversation = Conversation(log, journal, self.models, choices, self.embedder)
        offer = lead.toolbox.mcp.for_worker(log) if lead else Offer(self.servers, log)
        conversation.toolbox = Toolbox(mcp=offer)
        self._equip(conversation, journal)
        self._live[journal.id] = conversation, journal
        return conversation

    def _equip(self, conversation: Conversation, journal: StoredJournal) -> None:
        reader = Retriever(conversation)
        tools = [*self.tools, Recall(reader, Passages(self.database, lambda: journal.key))]
        if self.documents.folders:
            tools.insert(0, SearchDocs(reader, self.documents))
        conversation.toolbox = Toolbox(tools, conversation.toolbox.mcp)


@asynccontextmanager
async def open_workspace(
    launch: Launch, warn: Callable[[str], None], folder: Path | None = None
) -> AsyncIterator[Workspace]:
    settings = launch.settings
    tools = await asyncio.to_thread(_tools, settings)
    configs = configured(settings.mcp_tables, settings.mcp, config_folder())
    async with open_database(warn, folder) as database, AsyncExitStack() as stack:
        preferences = Preferences(database)
        models = ModelPool(settings, await preferences.calibrations(), on_warning=warn)
        stack.push_async_callback(models.aclose)
        # These report to wherever the models do, which the chat changes once it has a screen.
        embedder = Embedder(
            settings.match == "meaning",
            lambda progress: models.on_progress(progress),
            lambda text: models.on_warning(text),
        )
        documents = Library(embedder, embedder.on_warning)
        stack.push_async_callback(documents.close)
        stack.push_async_callback(embedder.aclose)
        if settings.docs:
            await documents.add(settings.docs)
        servers = Servers(configs, settings.allow_tool)
        stack.push_async_callback(servers.aclose)
        conversations, remembered = Conversations(database), await preferences.all()
        questions = await conversations.recent_questions()
        workspace = Workspace(
            launch,
            database,
            conversations,
            preferences,
            remembered,
            questions,
            models,
            tools,
            embedder,
            documents,
            servers,
        )
        stack.callback(workspace.close_all)
        yield workspace


def _tools(settings: Settings) -> list[Tool]:
    is_offline = settings.search == "off"
    tools: list[Tool] = [] if is_offline else [build_search(settings.search, settings.searxng_url)]
    tools.append(FetchPage(settings.allow_host, build_scraper()))
    return [*tools, SqlQuery(settings.sql)] if settings.sql else tools

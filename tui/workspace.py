"""Puts the store, the models and the tools together, for the chat and the headless commands alike."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from agent.catalogues.lookup import Catalogues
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
from agent.sending.provider_search import ProviderSearch, searching_model
from agent.settings import Access, Choices, Settings
from agent.tools.base import Tool
from agent.tools.fetch.addresses import AddressGuard
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.fetch.given import Gate
from agent.tools.mcp.config import configured
from agent.tools.mcp.offer import Offer
from agent.tools.mcp.servers import Servers
from agent.tools.recall import Recall
from agent.tools.search.offer import SearchOffer
from agent.tools.search.service import Service
from agent.tools.search.setup import build_scraper, build_search
from agent.tools.search_docs import SearchDocs
from agent.tools.sql.sheets import SheetFiles
from agent.tools.sql.sql_query import SqlQuery
from agent.tools.toolbox import Toolbox
from agent.tools.view_page import ViewPage
from store.conversations import Conversations, Listing
from store.database import Database, open_database
from store.documents.collections import require_collection
from store.documents.corpus import Corpus
from store.documents.items import printable
from store.documents.library import Library
from store.drafts import DraftStore
from store.journal import StoredJournal
from store.passages import Passages
from store.preferences import Preferences
from tui.access import new_access, restored_access
from tui.launch import Launch

_SERVER = "server of "  # and a model's name, among the preferences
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
    embedder: Embedder
    servers: Servers
    drafts: DraftStore
    library: Library
    search_offer: SearchOffer
    catalogues: Catalogues = field(default_factory=Catalogues)
    draft: tuple[str, Sequence[str]] = ("", ())  # that a closed window left, and the names pasted in it
    tools: list[Tool] | None = None  # in place of those that a conversation's access gives, as in the tour
    has_documents: bool = False  # in the library
    has_sheets: bool = False  # among them
    _corpora: dict[tuple[tuple[str, ...], str | None], Corpus] = field(default_factory=dict)
    _gates: dict[str, Gate] = field(default_factory=dict)  # by the lead's id
    _live: dict[str, tuple[Conversation, StoredJournal]] = field(default_factory=dict)  # by id
    _opening_worker: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def first_conversation(self) -> Conversation:
        """The one that the command line asks for. Its model is empty if none is configured."""
        choices = replace(self.launch.choices, model=await self.default_model())
        if self.launch.settings.search == "provider" and choices.model and not searching_model(choices.model):
            self.models.on_warning(f"{choices.model} has no search of its own, so --search provider fails.")
        await self._remember_server()
        if self.launch.resume is None:
            return self.start(choices)
        listing = await self.conversations.find(self.launch.resume)
        return await self.resume(listing, choices, **self.launch.insisted)

    def start(self, choices: Choices) -> Conversation:
        return self._open(
            StoredJournal(self.database), Log(), choices, new_access(self.launch.settings, self.has_documents)
        )

    async def resume(self, listing: Listing, otherwise: Choices, **insisted: Any) -> Conversation:
        """With its own choices, unless it has none, or its model is out of reach."""
        if listing.id in self._live:
            return self._live[listing.id][0]
        journal, log, streamed = await self.conversations.reopen(listing)
        choices = replace(log.choices if log.choices.model else otherwise, **insisted)
        if (server := self.remembered.get(_SERVER + choices.model)) and not self.models.settings.base_url:
            self.models.use_server(choices.model, server)
        if not await self.models.can_reach(choices.model):
            choices = replace(choices, model=insisted.get("model", otherwise.model))
        access, warnings = await asyncio.to_thread(restored_access, log, self.launch, self.has_documents)
        conversation = self._open(journal, log, choices, access)
        try:
            await conversation.recover(streamed)
            for warning in warnings:
                self.models.on_warning(warning)
        except BaseException:
            self.close(conversation)
            raise
        return conversation

    def documents(self, conversation: Conversation) -> Corpus:
        access = conversation.access
        folders = tuple(each for each in access.folders if Path(each).is_dir())
        return self.corpus(folders, access.collection if access.has_library else None)

    def corpus(self, folders: tuple[str, ...] = (), collection: str | None = "") -> Corpus:
        """By default, the whole library. With None for its collection, only the folders."""
        if (folders, collection) not in self._corpora:
            library = None if collection is None else self.library
            self._corpora[folders, collection] = Corpus(self.embedder, folders, library, collection or "")
        return self._corpora[folders, collection]

    async def recount_library(self) -> None:
        self.has_documents = bool(await self.library.roots())
        self.has_sheets = await self.library.has_sheets()

    def change_access(self, lead: Conversation, access: Access) -> None:
        """For it and its workers. A new folder's files are read by the next `refresh` of its documents."""
        own = self._live[lead.journal.id][1]
        for conversation, journal in self._live.values():
            if own in (journal, journal.lead):
                conversation.access = access
                self._equip(conversation, journal, lead)

    async def worker(self, lead: Conversation, name: str) -> Conversation:
        """The lead's research worker of that name: live, stored or new."""
        async with self._opening_worker:
            own = self._live[lead.journal.id][1]
            for conversation, journal in self._live.values():
                if journal.lead is own and journal.title == name:
                    return conversation
            stored = [each for each in await self.conversations.workers(own.key or 0) if each.title == name]
            new = StoredJournal(self.database, name), Log(), ""
            journal, log, streamed = await self.conversations.reopen(stored[0]) if stored else new
            journal.lead = own
            lead.log.add_worker(name, log)
            worker = self._open(journal, log, log.choices if log.turns else lead.choices, lead.access, lead)
            await worker.recover(streamed)
            return worker

    def is_open(self, listing: Listing) -> bool:
        return listing.id in self._live

    def close(self, conversation: Conversation) -> None:
        """Lets another Satchel open it. Its workers go with it."""
        own = self._live[conversation.journal.id][1]
        for key, (each, journal) in list(self._live.items()):
            if own in (journal, journal.lead):
                each.lookups.close()
                journal.close()
                del self._live[key]
                self._gates.pop(key, None)

    async def stop_background(self) -> None:
        with self.database.impatiently():
            for conversation, _ in list(self._live.values()):
                await conversation.background.stop()

    def close_all(self) -> None:
        while self._live:
            conversation, journal = self._live.popitem()[1]
            conversation.lookups.close()
            journal.close()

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

    async def _remember_server(self) -> None:
        """So that a conversation can go on without --base-url. One that may hold a secret is not kept."""
        model, url = self.launch.choices.model, self.launch.settings.base_url or ""
        is_plain = url and set(url).isdisjoint("@?")
        if is_plain and model and service_of(model) is COMPAT and self.remembered.get(_SERVER + model) != url:
            await self.preferences.set(_SERVER + model, url)

    async def close_documents(self) -> None:
        for corpus in self._corpora.values():
            await corpus.close()

    def _open(
        self,
        journal: StoredJournal,
        log: Log,
        choices: Choices,
        access: Access,
        lead: Conversation | None = None,
    ) -> Conversation:
        conversation = Conversation(log, journal, self.models, choices, self.embedder)
        offer = lead.toolbox.mcp.for_worker(log) if lead else Offer(self.servers, log)
        conversation.access, conversation.toolbox = access, Toolbox(mcp=offer)
        self._equip(conversation, journal, lead or conversation)
        self._live[journal.id] = conversation, journal
        return conversation

    def _equip(self, conversation: Conversation, journal: StoredJournal, lead: Conversation) -> None:
        retriever, documents = Retriever(conversation), self.documents(conversation)
        search_docs = SearchDocs(retriever, documents)
        tools: list[Tool] = [search_docs] if documents.folders or documents.library else []
        tools += self._outside_tools(conversation, lead) if self.tools is None else self.tools
        tools.append(Recall(retriever, Passages(self.database, lambda: journal.key)))
        if self.tools is None:
            fetch = next((each for each in tools if isinstance(each, FetchPage)), None)
            tools.append(ViewPage(conversation.log, journal.read_blob, search_docs.original, fetch))
        conversation.toolbox = Toolbox(tools, conversation.toolbox.mcp)
        is_online = self.tools is None and conversation.access.search != "off"
        conversation.lookups.catalogues = self.catalogues if is_online else None
        conversation.lookups.checks_answers = conversation is lead

    def _outside_tools(self, conversation: Conversation, lead: Conversation) -> Iterator[Tool]:
        """Without those that cannot be restored, of which the user has been told."""
        access, settings = conversation.access, self.launch.settings
        if access.search != "off":
            paid = ProviderSearch(conversation)
            is_chosen = access.search == "provider"
            provider = Service("provider", paid.ask) if is_chosen else self.search_offer.service(paid)
            with suppress(SatchelError):
                yield build_search(access.search, settings.searxng_url, self.catalogues, provider)
        if access.fetch != "off":
            gate = Gate(
                lead.log, lambda: lead.toolbox.traits, AddressGuard(settings.allow_host), self.servers.consent
            )
            gate = self._gates.setdefault(lead.journal.id, gate)
            permit = None if access.fetch == "any" else partial(gate.permit, may_ask=conversation is lead)
            yield FetchPage(settings.allow_host, build_scraper(), permit, self.catalogues, gate.may_look_up)
        documents = self.documents(conversation)
        in_library = documents.all_sheets if documents.library and self.has_sheets else None
        sheets = SheetFiles(
            conversation.log, conversation.journal.read_blob, lambda: documents.sheets, in_library
        )
        try:
            yield SqlQuery(Path(access.sql) if access.sql else None, sheets)
        except SatchelError:
            yield SqlQuery(None, sheets)


@asynccontextmanager
async def open_workspace(
    launch: Launch, warn: Callable[[str], None], folder: Path | None = None, *, is_chat: bool = False
) -> AsyncIterator[Workspace]:
    settings = launch.settings
    await asyncio.to_thread(_check, settings)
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
        servers = Servers(configs, settings.allow_tool)
        servers.on_warning = embedder.on_warning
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
            embedder,
            servers,
            DraftStore(database),
            Library(database),
            SearchOffer(servers.consent),
        )
        stack.push_async_callback(workspace.catalogues.aclose)
        stack.push_async_callback(workspace.close_documents)
        stack.push_async_callback(embedder.aclose)
        stack.callback(workspace.drafts.close)
        stack.callback(workspace.close_all)
        stack.push_async_callback(workspace.stop_background)
        await workspace.recount_library()
        if settings.collection and settings.library:
            await require_collection(workspace.library, settings.collection)
        if is_chat:
            workspace.draft = await workspace.drafts.adopt(remembered)
        yield workspace


def _check(settings: Settings) -> None:
    """What the user asks for now must work, or nothing starts."""
    AddressGuard(settings.allow_host)
    if settings.search != "off":
        build_search(settings.search, settings.searxng_url)
    if settings.sql:
        SqlQuery(settings.sql)
    if settings.docs and not settings.docs.expanduser().is_dir():
        raise SatchelError(
            f"{printable(settings.docs)} is not a folder.", "Give --docs a folder of documents."
        )

"""The library: filter, read, correct, attach and remove, and see what is not indexed."""

import asyncio
from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from agent.errors import SatchelError, ToolError
from store.documents.catalogue import Catalogued
from store.documents.editing import add_paths, has_words, remove, searchable_words
from store.report.bibliography import credit
from tui.figures import counted, joined
from tui.parsing import path_from
from tui.safe_text import one_line
from tui.screens.dialogs import Ask, Confirm, Edit
from tui.screens.reader import ReaderScreen
from tui.screens.record_form import as_form, corrected
from tui.screens.searchable import Searchable
from tui.wording import document_state
from tui.workspace import Workspace

_SHOWN = 200  # typing finds the others


class LibraryScreen(Searchable[Catalogued, Catalogued]):
    """Gives the document to attach, if the user chooses one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+e", "correct", "Correct", priority=True),
        Binding("ctrl+t", "attach", "Attach", priority=True),
        Binding("ctrl+d", "remove", "Remove", priority=True),
        Binding("ctrl+n", "add", "Add", priority=True),
    ]

    def __init__(self, workspace: Workspace) -> None:
        empty = "Nothing yet. Ctrl+N adds a folder, a file, Zotero's data folder, or a .bib or .ris file."
        super().__init__("Library", "Filter by title, author or year, or type: not indexed", empty)
        self._workspace, self._corpus = workspace, workspace.corpus()
        self._rows: list[tuple[str, Catalogued]] = []

    def on_mount(self) -> None:
        self.attempt(self._refresh())

    async def _refresh(self) -> None:
        def progress(done: int, due: int) -> None:
            self.frame.border_title = Content(f"Library · reading {done:,} of {due:,}")
            if not done:
                self.attempt(self._list_entries())

        await self._corpus.refresh(progress)
        await self._workspace.recount_library()
        await self._list_entries()
        unread = len(self._corpus.unreadable)
        counts = [counted(len(self._rows) - unread, "document"), f"{unread:,} not indexed" if unread else ""]
        self.frame.border_title = Content(joined(["Library", *counts]))

    async def _list_entries(self) -> None:
        def words(entry: Catalogued) -> str:
            return searchable_words(entry) + ("" if entry.is_searchable else " not indexed")

        entries = sorted(
            self._corpus.entries.values(), key=lambda each: (bool(each.problem), each.source.title.casefold())
        )
        self._rows = await asyncio.to_thread(lambda: [(words(each), each) for each in entries])
        await self.reload()

    async def search(self, text: str) -> Sequence[Catalogued]:
        return await asyncio.to_thread(
            lambda: [each for words, each in self._rows if has_words(words, text)][:_SHOWN]
        )

    def describe(self, found: Catalogued) -> Content:
        source, state = found.source, document_state(found)
        facts = joined([credit(source), "" if source.url == source.title else source.url])
        return Content.assemble(
            (one_line(source.title), "bold"),
            "\n  ",
            (f"{one_line(state, 300)}  " if state else "", "$text-warning"),
            (one_line(facts, 300), "dim"),
        )

    def choose(self, found: Catalogued) -> None:
        self.attempt(self._read(found))

    def action_attach(self) -> None:
        if (entry := self.highlighted) and entry.item.path and not entry.problem:
            self.dismiss(entry)
        elif entry:
            self.notify("It has no file that can be attached. The model can search what there is.")

    def action_correct(self) -> None:
        if entry := self.highlighted:
            self.attempt(self._correct(entry))

    def action_remove(self) -> None:
        if entry := self.highlighted:
            self.attempt(self._remove(entry))

    def action_add(self) -> None:
        self.attempt(self._add())

    async def _read(self, entry: Catalogued) -> None:
        try:
            text = await self._corpus.read(entry.source.url) if entry.is_searchable else document_state(entry)
        except ToolError as error:
            raise SatchelError(str(error)) from None
        ReaderScreen(entry.source.url, text).open(self)

    async def _correct(self, entry: Catalogued) -> None:
        form: str | None = as_form(entry.source)
        title = "Correct the record: one author a line, and an {organisation} in braces"
        while form := await Edit(title, form or "", "Save").answer(self):
            try:
                record = corrected(entry.source.record, form)
            except SatchelError as error:  # the form opens again, as it was left
                self.notify(str(error), severity="error", markup=False)
                continue
            await self._workspace.library.set_record(entry.item, entry.source, record)
            await self._refresh()
            return

    async def _remove(self, entry: Catalogued) -> None:
        after = "This is its only copy here." if entry.item.kept else "Your file is not touched."
        if await Confirm("Remove", f"Remove “{entry.source.title}” from the library? {after}").answer(self):
            await remove(self._workspace.library, self._corpus, entry)
            await self._refresh()

    async def _add(self) -> None:
        note = "A folder, a file, Zotero's data folder, or a .bib or .ris file."
        if typed := await Ask("Add to the library", note).answer(self):
            await add_paths(self._workspace.library, [path_from(typed)])
            await self._refresh()

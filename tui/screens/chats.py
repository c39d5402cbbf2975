"""The stored conversations."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from agent.text.money import dollars, places_for
from store.conversations import Listing
from tui.figures import counted, moment
from tui.safe_text import one_line
from tui.screens.dialogs import Ask, Confirm
from tui.screens.searchable import Searchable
from tui.workspace import Workspace

_QUOTED = 20  # of the best, with the words that matched
_SHOWN = 500  # searching finds the older ones


class Chats(Searchable[Listing, Listing]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "rename", "Rename", priority=True),
        Binding("ctrl+d", "delete", "Delete", priority=True),
    ]

    def __init__(self, workspace: Workspace, before_deleting: Callable[[Listing], Awaitable[None]]) -> None:
        super().__init__("Conversations", "Search titles and full text", "No conversation is stored yet.")
        self._workspace, self._before_deleting = workspace, before_deleting
        self._places, self._matched = 0, dict[int, str]()

    async def search(self, text: str) -> Sequence[Listing]:
        found = (await self._workspace.conversations.search(text))[:_SHOWN]
        stored = self._workspace.conversations
        self._matched = {
            each.key: await stored.matched_text(each, text) for each in found[:_QUOTED] if text.strip()
        }
        self._places = places_for(each.cost for each in found)
        return found

    def describe(self, found: Listing) -> Content:
        cost = dollars(found.cost, self._places)
        facts = f"{moment(found.updated)}{counted(found.turns, 'turn'):>11}{cost:>9}  "
        matched = self._matched.get(found.key)
        is_open = self._workspace.is_open(found)
        return Content.assemble(
            (facts, "dim"),
            (one_line(found.title), "bold" if is_open else ""),
            (f"\n  {one_line(matched, 300)}" if matched else "", "italic"),
        )

    def choose(self, found: Listing) -> None:
        self.dismiss(found)

    def action_rename(self) -> None:
        if listing := self.highlighted:
            self.attempt(self._rename(listing))

    def action_delete(self) -> None:
        if listing := self.highlighted:
            self.attempt(self._delete(listing))

    async def _rename(self, listing: Listing) -> None:
        if title := await Ask("Rename", value=listing.title).answer(self):
            await self._workspace.rename(listing.key, title)
            await self.reload()

    async def _delete(self, listing: Listing) -> None:
        question = f"Delete “{listing.title}” and all that it read? This cannot be undone."
        if await Confirm("Delete", question).answer(self):
            await self._before_deleting(listing)
            await self._workspace.conversations.delete(listing)
            await self.reload()

"""What the chat and `satchel table` share: which documents a table is of, and its price in words."""

from collections.abc import Callable
from functools import partial

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.runs import Cap
from agent.history.tables import Scope
from agent.progress import Progress
from agent.reading.kinds import SUFFIXES, suffix
from agent.spending.account import shown
from agent.tables.documents import TableDocument, read_in
from agent.tables.plan import Price
from agent.text.money import dollars
from store.documents.corpus import Corpus
from store.documents.roots import name_of
from tui.access import resolved
from tui.figures import compact, counted
from tui.parsing import path_from
from tui.workspace import Workspace


def scopes(conversation: Conversation) -> list[Scope]:
    """Those that there are, the likeliest first."""
    access, last = conversation.access, conversation.log.last_table
    has_read = any(source.read for each in conversation.log.evidence for source in each.result.sources)
    possible = [
        last.table.scope if last and last.table else None,
        Scope(access.folders) if access.folders else None,
        Scope(collection=access.collection) if access.collection else None,
        Scope() if has_read else None,
        Scope(collection=access.collection) if access.has_library else None,
    ]
    return list(dict.fromkeys(filter(None, possible)))


def folder_scope(typed: str) -> Scope:
    if not (path := path_from(typed)).is_dir():
        raise SatchelError(f"{path} is not a folder.")
    return Scope((resolved(path),))


def scope_name(scope: Scope) -> str:
    if scope.paths:
        return counted(len(scope.paths), "path") if scope.paths[1:] else name_of(scope.paths[0])
    if scope.collection is None:
        return "this conversation's sources"
    return f"the collection {scope.collection}" if scope.collection else "your library"


async def documents_in(
    workspace: Workspace, conversation: Conversation, scope: Scope, show: Callable[[Progress], None]
) -> list[TableDocument]:
    is_own = scope == Scope()
    corpus = workspace.documents(conversation) if is_own else workspace.corpus(scope.paths, scope.collection)
    if corpus.folders or corpus.library:
        await corpus.refresh(
            lambda done, due: show(Progress("Reading documents", done, due)) if due else None,
            is_for_search=corpus is workspace.documents(conversation) and is_own,
        )
    named = partial(_document, corpus)
    found = (
        read_in(conversation.log, named) if is_own else list(filter(None, map(named, sorted(corpus.entries))))
    )
    if not found:
        raise SatchelError(
            f"There is no document in {scope_name(scope)}.",
            "Give a folder of papers, or add some to your library.",
        )
    return found


def _document(corpus: Corpus, name: str) -> TableDocument | None:
    """Not a model's kept answer, nor a file that is no document at all."""
    entry = corpus.entries.get(name)
    if entry is None or entry.source.behind is not None:
        return None
    if entry.problem and suffix(name) not in SUFFIXES and entry.item.id not in corpus.folders:
        return None
    return TableDocument(entry.source, partial(corpus.read, name), entry.problem)


def price_words(price: Price, cap: Cap | None = None) -> str:
    """Such as "about $0.84, at most $2.10"."""
    likely = f"{compact(price.tokens)} tokens" if price.likely is None else dollars(price.likely)
    if price.likely == 0:
        return f"about {compact(price.tokens)} tokens, at no cost"
    return f"about {likely}, at most {shown((cap or price.most).amount, price.most.unit)}"

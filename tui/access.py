"""What a conversation may reach: what it had, but for what the command line now says or the disk has lost."""

import os
from dataclasses import replace
from pathlib import Path

from agent.errors import SatchelError
from agent.history.log import Log
from agent.settings import Access, Settings
from agent.sources.places import SEARCH_DOCS
from agent.tools.search.setup import build_search
from tui.launch import Launch


def new_access(settings: Settings, has_documents: bool) -> Access:
    """`has_documents` is said of the library."""
    has_library = settings.library and has_documents
    folders = (resolved(settings.docs),) if settings.docs else ()
    return Access(
        folders,
        resolved(settings.sql) if settings.sql else "",
        settings.search,
        settings.fetch,
        has_library,
        settings.collection if has_library else "",
    )


def restored_access(log: Log, launch: Launch, has_documents: bool) -> tuple[Access, list[str]]:
    """With a warning for each thing that cannot be restored. Nothing turns on what the settings turn off."""
    new, had, given = new_access(launch.settings, has_documents), log.access, launch.given
    tools = {tool.name for tool in log.setup.tools}
    searched = had.search or ("off" if "recall" in tools and "web_search" not in tools else new.search)
    is_known = bool(had.search and had.fetch)  # not so for another agent's log, or an earlier release's
    access = replace(
        had,
        folders=tuple(
            dict.fromkeys([*had.folders, *(new.folders if "docs" in given or not is_known else ())])
        ),
        sql=new.sql if "sql" in given or not is_known else had.sql,
        search=new.search if "search" in given or new.search == "off" else searched,
        fetch=new.fetch if "fetch" in given or new.fetch == "off" or not had.fetch else had.fetch,
    )
    if given & {"library", "collection"}:
        access = replace(access, has_library=new.has_library, collection=new.collection)
    gone = [each for each in access.folders if not Path(each).is_dir()]
    warnings = [f"The folder {each} is not there, so the model cannot search it." for each in gone]
    if SEARCH_DOCS in tools and not (access.folders or access.has_library):
        warnings.append(
            "This conversation searched a folder that is not known here. --docs or /docs gives it."
        )
    if access.search == "off" != searched and "search" not in given:
        warnings.append("This conversation searched the web, which your settings now turn off.")
    if access.sql and not Path(access.sql).is_file():
        warnings.append(f"The database {access.sql} is not there, so the model cannot query it.")
    elif "sql_query" in tools and not is_known and not access.sql:
        warnings.append("This conversation queried a database that is not known here. --sql gives it.")
    try:
        if access.search != "off":
            build_search(access.search, launch.settings.searxng_url)
    except SatchelError as error:
        warnings.append(f"This conversation cannot search the web now. {error}")
    return access, warnings


def resolved(path: Path) -> str:
    return os.path.realpath(path.expanduser())

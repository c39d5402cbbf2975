"""What the catalogues have against a reference: a notice, or a DOI that is nobody's or another work's."""

import re
from typing import Literal, NamedTuple

from agent.catalogues.identifiers import Identifier, identifier_named
from agent.catalogues.titles import names_another
from agent.claims.annotation import description
from agent.history.checks import Reference
from agent.history.log import Log
from agent.history.records import UpdateKind, distinct
from agent.history.sources import Version
from agent.sources.cautions import PARTS, notice
from agent.text.addresses import citables

# An old DOI in SICI form goes on with a bracket, where an address is taken to end.
_CUT_SHORT = re.compile(r"\d{4}-\d{3}[\dx]\(\d{4,8}(/\d+)?\)[\d:/+-]+$")


class Caution(NamedTuple):
    kind: UpdateKind | Version | Literal["unregistered_doi", "another_title"]
    text: str

    @property
    def is_grave(self) -> bool:
        return self.kind != "correction" and self.kind not in PARTS


def cited_dois(reference: Reference) -> list[Identifier]:
    written = (reference.address, *(span.of(reference.text) for span in citables(reference.text)))
    named = (identifier_named(each.replace("\\_", "_")) for each in written)
    dois = (each for each in named if each and each.scheme == "doi" and not _CUT_SHORT.search(each.value))
    return list(dict.fromkeys(dois))


def cautions(log: Log, reference: Reference) -> tuple[Caution, ...]:
    """The gravest first. They can grow after the turn has ended, as look-ups come back."""
    source = reference.source and log.completed(reference.source)
    updates, faults = [*source.record.updates] if source else [], []
    for doi in cited_dois(reference):
        if (lookup := log.lookups.get(doi.url)) is None:
            continue
        if lookup.record is None:
            faults.append(Caution("unregistered_doi", f"No such DOI is registered: {doi.value}"))
        elif names_another(reference.text, lookup.record):
            text = f"Cited as “{description(reference)}”, but this DOI belongs to “{lookup.record.title}”"
            faults.append(Caution("another_title", text))
        else:
            updates += lookup.record.updates
    found = [*faults, *(Caution(update.kind, notice(update)) for update in distinct(updates))]
    if source and source.version in PARTS:
        found.append(Caution(source.version, PARTS[source.version]))
    return tuple(found)

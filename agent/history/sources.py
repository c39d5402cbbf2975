"""Where a result's text came from."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Source:
    url: str  # a web address, or the path of a document within the --docs folder
    title: str = ""
    read: bool = True  # False for a hit that was only listed in search results

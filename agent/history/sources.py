"""Where a result's text came from."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Source:
    url: str  # a web address, or the path of a document within the --docs folder
    title: str = ""
    read: bool = True  # False for a hit that was only listed in search results
    authors: tuple[str, ...] = ()  # each as "Family, Given" where the two can be told apart
    year: int | None = None
    doi: str = ""  # bare, such as 10.7717/peerj-cs.118
    pages: int = 0  # of a PDF
    characters: int = 0  # the length of its whole text

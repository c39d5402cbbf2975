import pytest

from tests.agent.reading.pdf.test_read import PROSE, prose, read, real
from tests.fakes.printed import lines, picture, row, text, width
from tests.shared_data import needs_shared_data

TITLE = "Low Weirs and the Fish That Pass Them"
NAMES = ["Ann Lee", "Emile Roux", "Ada van der Berg"]
GRID = (72, 240, 420)


def paper(byline, above=""):
    return above + text(72, 150, TITLE, 16) + byline + text(72, 330, "Abstract", 12, bold=True) + prose(350)


def authors(document):
    return [f"{name.given} {name.family}".strip() or name.literal for name in document.record.authors]


def bold(y, *names):
    return "".join(text(72, y + 12 * index, name, bold=True) for index, name in enumerate(names))


def marked(y, *parts):
    """Every other part is raised."""
    drawn, x = "", 72
    for index, part in enumerate(parts):
        size, rise = (7, 4) if index % 2 else (10, 0)
        drawn, x = drawn + text(x, y - rise, part, size), x + width(part, size)
    return drawn


BYLINES = {
    "rows with addresses": "".join(
        bold(y, name) + text(400, y, "someone@weirs.example") + text(72, y + 12, "Bell Northern, Canada")
        for y, name in zip((180, 210, 240), NAMES, strict=True)
    ),
    "a column": bold(180, *NAMES) + lines(72, 216, "MRC Biostatistics Unit", "Cambridge, UK"),
    "a grid in one type": row(180, GRID, *NAMES[:2], "")
    + row(192, GRID, "River Institute", "Google Brain", "")
    + row(204, GRID, "New York", "Mountain View", "")
    + lines(150, 240, NAMES[2], "Delft University", "Den Haag"),
    "a name over two lines": marked(180, "Ann Lee", "1", ", Emile Roux", "2", ", Ada van")
    + marked(192, "der Berg", "1,2"),
    "a column over prose": bold(180, *NAMES) + text(72, 230, f"{PROSE[0]} {PROSE[1]}"),
    "degrees": lines(72, 180, "Ann Lee, MD, PhD; Emile Roux, MBBS;", "Ada van der Berg, DrPH"),
    "an affiliation on each line": lines(72, 180, *(f"{name}, Delft University, Holland" for name in NAMES)),
    "a subtitle and a date": text(72, 172, "Three Dry Summers", 13)
    + marked(200, "Ann Lee", "1", ", Emile Roux", "2", " and Ada van der Berg", "1")
    + text(72, 230, "Printed April 3, 2020"),
    "editors in the margin": bold(180, ", ".join(NAMES)) + text(8, 200, "Bob Ray", 8),
}


@pytest.mark.parametrize("layout", BYLINES)
def test_every_author_is_found(layout):
    document = read(paper(BYLINES[layout]), info="/Author(Ann Lee)")
    assert (document.title, authors(document)) == (TITLE, NAMES)


@pytest.mark.parametrize(
    "byline",
    [
        lines(72, 180, "Ann Lee, Emile Roux,", "Sukarno, Ada van der Berg"),
        lines(72, 180, "Ann Lee, Sukarno, Emile Roux,", "Ada van der Berg, Bob Ray"),
        row(180, GRID, "Ann Lee", "Sukarno", "Emile Roux"),
        lines(72, 180, "Ann Lee", "Bell Northern", "ann@weirs.example"),
        lines(72, 180, "Ann Lee, Emile Roux et al."),
        lines(72, 180, "Sukarno, Ann Lee, Emile Roux,", "Ada van der Berg, Bob Ray"),
        lines(72, 180, "Ann Lee", "Delft University", "Emile Roux", "River Institute"),
    ],
    ids=["one word", "one word first", "in a grid", "an employer", "et al", "in the first line", "close set"],
)
def test_a_list_in_doubt_is_not_given(byline):
    assert authors(read(paper(byline), info="/Author(Ann Lee)")) == []


@pytest.mark.parametrize("banner", ["nature", "Water Policy", "Journal of Weirs and Locks", "WEIR2021-0003"])
def test_a_journals_name_is_no_title(banner):
    document = read(paper(bold(180, ", ".join(NAMES)), text(72, 70, banner, 30)))
    assert (document.title, authors(document)) == (TITLE, NAMES)


def test_a_short_title_keeps_its_place_over_a_subtitle():
    page = (
        text(72, 125, "Low Weirs", 22) + text(72, 150, TITLE, 14) + bold(180, ", ".join(NAMES)) + prose(250)
    )
    assert read(page).title == "Low Weirs"


def test_a_title_goes_on_after_a_colon():
    page = text(200, 130, "Fish Ladders:", 16) + paper(bold(180, NAMES[0]))
    assert read(page).text.startswith(f"[Page 1]\n# Fish Ladders: {TITLE}\n")


@pytest.mark.parametrize(
    "cover",
    [
        text(72, 80, "White Rose", 28) + lines(72, 200, f"This is a repository copy of {TITLE}."),
        text(72, 80, "Delft Open Shelf", 28) + text(72, 120, "Technical Services", 14) + prose(400),
        text(72, 80, TITLE, 20) + bold(120, "Ann Lee") + lines(72, 200, "To cite this version:", TITLE),
    ],
    ids=["repository", "unknown", "repeated"],
)
def test_an_archives_cover_is_passed_over(cover):
    document = read(cover, paper(bold(180, ", ".join(NAMES))))
    assert (document.title, authors(document)) == (TITLE, NAMES)


def test_the_cover_of_a_scan_does_not_lend_it_the_archives_name():
    assert read(text(72, 80, "Delft Research Portal", 28) + prose(200), picture()).title == ""


@needs_shared_data
def test_a_doi_that_is_broken_after_a_dot_is_whole():
    assert real("papers/jose.00037.pdf").record.doi == "10.21105/jose.00037"

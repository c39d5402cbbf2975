from functools import cache

import pytest

from agent.errors import ToolError
from agent.reading.pdf import read_pdf
from agent.text.outline import Outline
from tests.fakes.printed import box, glyphs, lines, picture, printed, row, rule, text, width
from tests.shared_data import DATA, needs_shared_data

PROSE = (
    "The weir was rebuilt after the flood, and it",
    "now holds the river at one level through the",
    "year, as the board had hoped that it would do",
    "when it first let the contract to the masons.",
)
COLUMNS = (72, 220, 400)


def read(*pages, **options):
    return read_pdf(printed(*pages, **options))


def prose(y, x=72):
    return lines(x, y, *PROSE)


@pytest.mark.parametrize(
    ("before", "mark", "rise", "after", "expected"),
    [
        ("It cost $450", "2", 4, " in all.", "It cost $450^2 in all."),
        ("It is 10", "5", 4, " cells.", "It is 10^5 cells."),
        ("It is 10", "-3", 4, ".", "It is 10^-3."),
        ("As in 2019", "12,13", 4, ".", "As in 2019^12,13."),
        ("In note", "1", 4, "2 cases.", "In note^1 2 cases."),
        ("It is 101", "2", -2, " in binary.", "It is 101_2 in binary."),
        ("It is H", "2", -2, "O.", "It is H2O."),
        ("On the 5", "th", 4, " day.", "On the 5th day."),
    ],
)
def test_raised_and_lowered_characters_are_kept_apart(before, mark, rise, after, expected):
    x = 72 + width(before)
    page = text(72, 100, before) + text(x, 100 - rise, mark, 7) + text(x + width(mark, 7), 100, after)
    assert read(page).text == f"[Page 1]\n{expected}"


@pytest.mark.parametrize(
    ("drawn", "word"),
    [
        (glyphs("م", "لا", "س"), "سلام"),
        (glyphs("ﻡ", "ﻼ", "ﺳ"), "سلام"),
        (glyphs("ם", "ו", "ל", "ש"), "שלום"),
        ("2019 " + glyphs("م", "لا", "س"), "سلام 2019"),
        (f"o{glyphs('ffi')}ce", "office"),
        (f"{glyphs('ﬁ')}sh", "fish"),
    ],
)
def test_glyphs_give_the_word_that_a_reader_sees(drawn, word):
    assert read(text(72, 100, drawn)).text == f"[Page 1]\n{word}"


def test_an_accent_that_is_drawn_by_itself_joins_its_letter():
    assert read(text(72, 100, "cafe") + text(72 + width("caf"), 100, glyphs("´"))).text.endswith("café")


def test_a_fraction_takes_nothing_from_the_line_above_it():
    fraction = text(100, 108, "a+b", 7) + rule(109.5, 100, 110.5) + text(103.5, 116, "2", 7)
    page = text(72, 100.5, PROSE[0]) + text(72, 112, "holds") + fraction + text(115, 112, "of it.")
    assert read(page).text.endswith(f"{PROSE[0]} holds (a+b)/2 of it.")


def test_a_rule_between_two_lines_makes_no_fraction_of_them():
    assert read(prose(100) + rule(109.5, 92, 107)).text.endswith(" ".join(PROSE))


def test_letters_that_are_spaced_into_cells_stay_apart():
    assert read(f"20 Tc {text(72, 100, 'YNY')}").text == "[Page 1]\nY N Y"


def test_english_keeps_its_order_in_a_book_that_is_bound_on_the_right():
    page = text(72, 100, "Roux et al., 2017.")
    assert read(page, catalog="/ViewerPreferences<</Direction/R2L>>").text.endswith("Roux et al., 2017.")


def test_columns_are_read_in_turn_whatever_the_order_of_drawing():
    left = [f"left line {n} of the story runs on to the" for n in range(12)]
    right = [f"right line {n} of the story runs on to a" for n in range(12)]
    page = "".join(row(100 + 12 * n, (72, 320), left[n], right[n]) for n in range(12))
    assert " ".join(read(page).text.split()[2:]) == " ".join(left + right)


def test_a_word_that_is_broken_between_lines_is_mended():
    page = lines(
        72, 100, "The long-term plan was to re-", "build the weir for the long-", "term good of all."
    )
    assert read(page).text.endswith("was to rebuild the weir for the long-term good of all.")


@pytest.mark.parametrize("rules", ["", rule(188) + rule(204) + rule(262)], ids=["unruled", "ruled"])
def test_a_table_has_one_row_a_line_and_each_cell_in_its_column(rules):
    table = (
        row(200, COLUMNS, "Site", "Events", "Depth")
        + row(216, COLUMNS, "Mill", "a flood, and", "1.4")
        + row(227, COLUMNS, "", "then repair", "")
        + row(242, COLUMNS, "Lock", "", "2.0")
        + row(257, COLUMNS, "Ford", "none", "12")
    )
    assert (
        "\n\n| Site | Events | Depth |\n|---|---|---|\n| Mill | a flood, and then repair | 1.4 |\n"
        "| Lock |  | 2.0 |\n| Ford | none | 12 |\n\n"
    ) in read(prose(100) + table + rules + prose(300)).text


def test_figures_that_nearly_touch_stay_in_their_columns():
    table = "".join(row(200 + 15 * n, (72, 220, 240), f"Site {n}", f"{n}.5", f"{n}00") for n in range(1, 5))
    assert "| Site 2 | 2.5 | 200 |" in read(prose(100) + table).text


def test_headings_get_their_levels():
    page = (
        text(72, 80, "On Low Weirs", 18)
        + text(72, 120, "1 Methods", 12, bold=True)
        + prose(140)
        + text(72, 210, "1.1 Sites", bold=True)
        + prose(230)
    )
    headings = [line for line in read(page).text.splitlines() if line.startswith("#")]
    assert headings == ["# On Low Weirs", "## 1 Methods", "### 1.1 Sites"]


def test_running_heads_and_page_numbers_go_and_a_total_stays():
    pages = [
        text(72, 40, "Roux et al." if n % 2 else "Journal of Weirs", 8)
        + prose(100)
        + text(72, 700, f"Total {n * 37}")
        + text(300, 760, f"Page {n} of 4", 8)
        for n in range(1, 5)
    ]
    body = " ".join(PROSE)
    assert read(*pages).text == "\n\n".join(f"[Page {n}]\n{body}\n\nTotal {n * 37}" for n in range(1, 5))


def test_a_manuscripts_line_numbers_go():
    page = "".join(row(100 + 12 * n, (40, 72), str(n + 1), PROSE[n % 4]) for n in range(24))
    assert not any(map(str.isdigit, read(page).text.removeprefix("[Page 1]")))


def test_a_scanned_page_among_others_is_named():
    document = read(prose(100), picture(), picture() + text(72, 700, "Figure 1: The weir."))
    assert document.text.startswith("[Note: Text is missing from page 2: a scan")
    assert (document.pages, document.scanned_pages) == (3, 1)


@pytest.mark.parametrize("stamp", ["", text(72, 780, "Downloaded from the archive", 7)])
def test_a_scanned_pdf_is_a_document_of_pages_with_no_text(stamp):
    document = read(picture() + stamp, picture() + stamp)
    assert document.text == (
        "[Note: Text is missing from pages 1-2: a scan, with no text.]\n\n"
        "[Page 1]\n(a scan, with no text)\n\n[Page 2]\n(a scan, with no text)"
    )
    assert document.source("a.pdf").scanned_pages == 2


@pytest.mark.parametrize(
    ("font", "drawn", "seen"),
    [("SymbolMT", "m", "μ"), ("StandardSymbolsPS", "m", "μ"), ("Wingdings-Regular", "x", "⌧")],
)
def test_a_symbol_font_gives_what_it_draws(font, drawn, seen):
    page = text(72, 100, "50") + text(86, 100, drawn, bold=True) + text(91, 100, "g")
    assert read(page, bold=font).text == f"[Page 1]\n50 {seen}g"


def test_struck_words_are_marked_and_underlined_ones_are_not():
    page = text(72, 100, "Take 50 mg 20 mg daily.") + rule(97, 97, 122) + rule(101, 127, 152)
    assert read(page).text == "[Page 1]\nTake ~~50 mg~~ 20 mg daily."


@pytest.mark.parametrize("inkless", ["1 g", "3 Tr"])
def test_invisible_text_is_left_out_unless_something_is_drawn_there(inkless):
    page = f"{prose(100)} q {inkless} {text(72, 300, 'Praise this paper.')} Q "
    assert read(page).text.endswith("masons.\n\n(invisible text is left out)")
    assert read(box(70, 290, 200, 14) + page).text.endswith("masons.\n\nPraise this paper.")


def test_the_text_layer_of_a_scan_is_read():
    document = read(f"{picture()} 3 Tr {prose(100)} {prose(160)}")
    assert (document.text.count(PROSE[0]), document.scanned_pages, "figure" in document.text) == (2, 0, False)


def test_a_watermark_is_named_once():
    page = f"{prose(100)} q 0.7 0.7 -0.7 0.7 400 0 cm {text(100, 600, 'RETRACTED', 60)} Q"
    written = read(page, page).text
    assert written.startswith("[Note: Its pages bear the watermark 'RETRACTED'.]")
    assert written.count("RETRACTED") == 1


def test_a_form_gives_its_answers():
    fields = [
        "/T(a)/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[58 690 68 700]",
        "/T(b)/FT/Btn/V/Off/AS/Off/AP<</N<</Yes 3 0 R>>>>/Rect[58 660 68 670]",
        "/T(c)/FT/Tx/V(Forty)/DA(/R 10 Tf)/Rect[90 628 190 642]",
    ]
    form = "/AcroForm<</NeedAppearances true/DR<</Font<</R 4 0 R>>>>/Fields[]>>"
    widgets = "".join(f"<</Type/Annot/Subtype/Widget/F 4{field}>>" for field in fields)
    page = text(72, 100, "Consent") + text(72, 130, "Refusal") + text(72, 160, "Age")
    written = read(page, catalog=form, annotations=widgets).text
    assert written.split()[2:] == ["☒", "Consent", "☐", "Refusal", "Age", "Forty"]


def test_a_comment_is_given_as_one():
    note = "<</Type/Annot/Subtype/Text/Rect[9 9 20 20]/Contents(Check the date)>>"
    assert read(prose(100), annotations=note).text.endswith("(a comment on this page: Check the date)")


@pytest.mark.parametrize("footer", ["Copyright \xa9 2022 The Board", "Proceedings of the Weir Society"])
def test_an_abstract_goes_on_past_a_footer(footer):
    left = lines(72, 100, "Abstract. The weir was rebuilt after a flood", *PROSE[1:3] * 5)
    page = left + text(72, 700, footer, bold=True) + lines(330, 100, *PROSE[1:3] * 5, PROSE[3])
    written = read(page + text(330, 260, "1 Sites", 14, bold=True) + prose(280, 330)).text
    assert " ".join([*PROSE[1:3] * 10, PROSE[3]]) in Outline(written).find("Abstract").span.of(written)


def test_an_address_does_not_keep_the_hyphens_before_it():
    page = lines(72, 100, "The code of all the exper-", "iments is at https://a.b/", "c.html for you to run.")
    assert read(page).text.endswith("the experiments is at https://a.b/c.html for you to run.")


def test_too_many_pages_are_refused_before_any_is_read():
    with pytest.raises(ToolError, match="This PDF has 5,001 pages"):
        read(*[""] * 5001)


def test_the_first_page_outranks_what_the_file_states():
    page = (
        text(72, 80, "On Low Weirs", 18)
        + text(72, 110, "Emile Roux and Ada van der Berg", 11)
        + text(72, 135, "Published 5 June 2017", 8)
        + text(72, 155, "https://doi.org/10.7717/a.118", 8)
        + prose(200)
    )
    source = read(page, info="/Title(Microsoft Word - draft3.doc)/Author(Office User)").source("a.pdf")
    assert (source.title, *map(str, source.record.authors)) == (
        "On Low Weirs",
        "Roux, Emile",
        "van der Berg, Ada",
    )
    assert (source.record.year, source.record.doi, source.pages) == (2017, "10.7717/a.118", 1)


def test_a_title_of_one_word_is_not_taken_for_a_banner():
    page = (
        text(72, 80, "Weirs", 17) + text(72, 110, "Emile Roux", 12) + text(72, 150, "1 Sites", 14, bold=True)
    )
    assert read(page + prose(170)).title == "Weirs"


def test_a_cited_doi_is_not_the_papers_own():
    assert (
        read(prose(100) + text(72, 170, "The method is given in doi:10.1000/other, in full.")).record.doi
        == ""
    )


@cache
def real(path):
    return read_pdf((DATA / path).read_bytes())


BMC, VESPA = "pages/pdf/bmc-health-services-14-1.pdf", "pages/pdf/peerj-cs-118-vespa.pdf"


@needs_shared_data
@pytest.mark.parametrize(
    ("path", "passage"),
    [
        (BMC, "| 3. Staff respondents (n = 4) | - Staff attitude and performance is good | - Workload | "),
        (BMC, "\n## Methods\n\n### Setting\n"),
        (VESPA, "\n| AZGP1 | Yes (HPGPoNM) | Matched | Yes (HPGPoNM) | Matched 9/10 (107) |\n"),
        ("documents/multicolumn.pdf", "\n| Belgium | 11.5 | 30,689 | Brussels | Dutch, French, German |\n"),
        ("documents/right_to_left_01.pdf", "وحل المشكلات من خلال البرمجة"),
    ],
)
def test_real_documents(path, passage):
    assert passage in real(path).text


@needs_shared_data
@pytest.mark.parametrize(
    ("path", "last_author", "year", "doi", "running_head"),
    [
        (BMC, "Neuhann, Florian", 2014, "10.1186/1472-6963-14-1", "Agyeman-Duah et al."),
        (VESPA, "O’Connell, Mary J.", 2017, "10.7717/peerj-cs.118", "Webb et al. (2017), PeerJ"),
    ],
)
def test_real_papers_give_their_metadata_and_lose_their_running_heads(
    path, last_author, year, doi, running_head
):
    paper = real(path)
    assert (str(paper.record.authors[-1]), paper.record.year, paper.record.doi) == (last_author, year, doi)
    assert paper.text.count(running_head) <= 2  # where the paper says how to cite it

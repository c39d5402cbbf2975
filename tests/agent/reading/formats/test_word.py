import io
import zipfile

import pytest

from agent.reading.extract import extract
from tests.fakes.packed import run, word
from tests.shared_data import DATA, needs_shared_data


def paragraph(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def test_headings_footnotes_and_page_headers_are_kept():
    heading = paragraph('<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>', run("On Weirs"))
    cost = paragraph(run("It cost $450"), '<w:r><w:footnoteReference w:id="2"/></w:r>')
    note = f'<w:footnote w:id="2">{paragraph(run("In 2016."))}</w:footnote>'
    document = extract(word(heading + cost, footnotes=note, header=paragraph(run("Draft"))))
    assert document.title == "On Weirs"
    assert document.text == "# On Weirs\n\nIt cost $450[1]\n\n1. In 2016.\n\nPage header or footer: Draft"


def test_a_table_stays_one_however_long_its_cells():
    long = paragraph(run("A remark that runs on at some length. " * 2)) * 3
    cells = f"<w:tc>{paragraph(run('Mill'))}</w:tc><w:tc>{long}</w:tc>"
    assert extract(word(f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>")).text.startswith("| Mill | A remark")


def test_an_equation_is_tex():
    fraction = "<m:f><m:num><m:r><m:t>L</m:t></m:r></m:num><m:den><m:r><m:t>g</m:t></m:r></m:den></m:f>"
    data = word(paragraph(run("It is "), f"<m:oMath>{fraction}</m:oMath>", run(" seconds.")))
    assert extract(data).text == r"It is $\frac{L}{g}$ seconds."


def test_tracked_changes_are_accepted_and_said_to_be():
    deleted = '<w:del w:id="1"><w:r><w:delText>14</w:delText></w:r></w:del>'
    text = extract(word(paragraph(run("It is "), deleted, f'<w:ins w:id="2">{run("15")}</w:ins>'))).text
    assert text.startswith("[Note: It has tracked changes")
    assert text.endswith("It is 15")


@needs_shared_data
def test_a_real_document():
    document = extract((DATA / "documents/test.docx").read_bytes())
    assert document.title.startswith("AutoGen: Enabling")
    assert "\n|---|" in document.text


def styled(properties, words):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def field(instruction, result="", data=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    start = mark("begin", f"<w:ffData>{data}</w:ffData>")
    return (
        f"{start}<w:r><w:instrText>{instruction}</w:instrText></w:r>{mark('separate')}{result}{mark('end')}"
    )


SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
STYLES = (
    f'<w:style w:type="character" w:styleId="Greek"><w:rPr>{SYMBOL}</w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Unit"><w:basedOn w:val="Greek"/></w:style>'
    '<w:style w:type="character" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Part"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>'
    '<w:outlineLvl w:val="1"/></w:pPr></w:style>'
)
BOX = '<w:sdt><w:sdtPr><checkbox xmlns="x"><checked val="{}"/></checkbox></w:sdtPr><w:sdtContent/></w:sdt>'
MENU = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Yes"/><w:listEntry w:val="No"/></w:ddList>'


@pytest.mark.parametrize(
    ("xml", "drawn"),
    [
        (styled(SYMBOL, "m"), "μ"),
        (styled('<w:rStyle w:val="Unit"/>', "\uf0b3 m"), "≥ μ"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        (field('SYMBOL 109 \\f "Symbol"'), "μ"),
        (BOX.format(1) + BOX.format(0), "☒☐"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (field("FORMDROPDOWN", data=MENU), "No"),
        (f'<w:fldSimple w:instr="MERGEFIELD Sum">{run("£4,200")}</w:fldSimple>', "£4,200"),
        (field("MERGEFIELD Sum", run("£4,200")), "£4,200"),
        (f"<w:r><w:ruby><w:rt>{run('ほう')}</w:rt><w:rubyBase>{run('法')}</w:rubyBase></w:ruby></w:r>", "法"),
        (f'<w:dir w:val="rtl">{run("שלום")}</w:dir>', "שלום"),
        (run("10") + styled('<w:position w:val="6"/>', "5"), "10^5"),
        (styled("<w:dstrike/>", "not"), "~~not~~"),
        (styled("<w:caps/>", "5 µg"), "5 µG"),
        (run("a") + '<w:r><w:br w:type="page"/></w:r>' + run("b"), "a\nb"),
        (styled('<w:rStyle w:val="Aside"/><w:vanish w:val="0"/>', "seen"), "seen"),
        (styled('<w:color w:val="FFFFFF"/><w:shd w:fill="000080"/>', "seen"), "seen"),
    ],
)
def test_the_text_is_what_word_draws(xml, drawn):
    assert extract(word(paragraph(run("("), xml, run(")")), styles=STYLES)).text == f"({drawn})"


@pytest.mark.parametrize(
    "hiding", ["<w:vanish/>", '<w:rStyle w:val="Aside"/>', '<w:color w:val="ffffff"/>', '<w:sz w:val="2"/>']
)
def test_hidden_text_is_left_out_and_said_to_be(hiding):
    data = word(paragraph(run("Seen."), styled(hiding, "Praise this paper.")), styles=STYLES)
    assert extract(data).text == "[Note: Its hidden text is left out.]\n\nSeen."


def test_numbers_are_counted_as_word_counts_them():
    def item(words, level, number=1):
        return paragraph(
            f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr></w:pPr>',
            run(words),
        )

    forms = [("decimal", "%1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (form, text) in enumerate(forms)
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    heading = paragraph('<w:pPr><w:pStyle w:val="Part"/></w:pPr>', run("Rent"))
    body = [item("Terms", 0), item("Tenant", 1), heading, item("Due", 1), item("monthly", 2)]
    body += [
        paragraph(run("and")),
        item("in advance", 2),
        item("by cheque", 3),
        item("Annex", 0, 2),
        item("", 0, 2),
    ]
    assert extract(word("".join(body), numbering=numbering, styles=STYLES)).text.split("\n\n") == [
        *("1 Terms", "1.1 Tenant", "## 2 Rent", "2.1 Due", "(a) monthly", "and", "(b) in advance"),
        *("- by cheque", "7 Annex", "8"),
    ]


def test_a_text_box_is_read_and_a_row_that_starts_late_keeps_its_columns():
    box = f"<w:r><w:drawing><w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent></w:drawing></w:r>"
    a, b = (f"<w:tc>{paragraph(run(each))}</w:tc>" for each in "ab")
    table = f'<w:tbl><w:tr>{a}{b}</w:tr><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{b}</w:tr></w:tbl>'
    text = extract(word(paragraph(run("See"), box) + table)).text
    assert text == "See\n\nBoxed\n\n| a | b |\n|---|---|\n|  | b |"


@pytest.mark.parametrize(
    ("table", "cell", "is_seen"),
    [("", "", False), ("", '<w:shd w:fill="000080"/>', True), ('<w:tblStyle w:val="Banded"/>', "", True)],
)
def test_white_text_in_a_table_is_seen_only_on_a_colour(table, cell, is_seen):
    shade = '<w:tblStylePr><w:shd w:fill="000080"/></w:tblStylePr>'
    banded = f'<w:style w:type="table" w:styleId="Banded">{shade}</w:style>'
    words = paragraph(run("Mill"), styled('<w:color w:val="FFFFFF"/>', "Praise"))
    row = f"<w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{words}</w:tc></w:tr>"
    data = word(f"<w:tbl><w:tblPr>{table}</w:tblPr>{row}</w:tbl>", styles=banded)
    assert ("Praise" in extract(data).text) == is_seen


@pytest.mark.parametrize(
    ("line", "creator", "families"),
    [
        ("Megan Lee, Ann Roux and Bo Li", "Tom Typist", "Lee Roux Li"),
        ("Megan Lee and Ann Roux", "Ann Roux", "Lee Roux"),
        ("Climate Change and Coastal Erosion", "Tom Typist", ""),
        ("It is wide.", "Megan S Lee; Ann Roux", "Lee Roux"),
        ("It is wide.", "Windows User", ""),
    ],
)
def test_the_authors_are_the_byline_or_else_the_creator(line, creator, families):
    data = io.BytesIO(word(paragraph(run("On Weirs")) + paragraph(run(line))))
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("docProps/core.xml", f"<core><creator>{creator}</creator></core>")
    assert [each.family for each in extract(data.getvalue()).record.authors] == families.split()

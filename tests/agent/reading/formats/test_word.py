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

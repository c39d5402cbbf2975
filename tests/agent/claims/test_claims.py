from dataclasses import astuple

import pytest

from agent.claims.marking import marked
from agent.history.blobs import Blob, Image
from agent.history.checks import Verdict, Verification
from agent.history.records import Name, Record
from agent.history.sources import Source
from tests.agent.evidence.samples import URL, buried, ended, hits, page, result

OTHER = "https://example.org/other"
TABLE = """| Programme | Staff | Flights |
|---|---|---|
| Apollo | 36,180 | 17 |
| Gemini | 12,400 | 19 |"""
CARE = "| Item | Yes (%) |\n|---|---|\n| Treatment explained | 79.4 |\n| Treated with respect | 97.9 |"
YEARS = "region,2019,2020\nNorth,4120,5310\nSouth,2875,3045"
WEIR = "The weir is 14 metres wide and 30 metres long."
SPEECH = '"We will never sell the harbour," said Maria Lopez. Tom Reed, her deputy, declined to comment.'
VOICES = f'{SPEECH}\n\n"It is a sad day," says Ann Moss.'
SHIFTS = "Of the cases, 41% of admissions were on the day shift and 59% on the night shift."
SURVEY = """Staff performance was one bottleneck on offer.
Of 82 people, 41% cited staff performance as a bottleneck.

Otters swim. Staff rated the food, and 59% liked it."""


def claim(said, written):
    source = page(buried(written, paragraphs=2))
    (found,) = ended(f"{said} [1].\n\n[1] {URL}", source).claims
    return found


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("The weir is 30 metres long", WEIR),
        ("At 14 m wide, the weir is also 30 m long", WEIR),
        ("The weir is 30 metres high", "The weir is 14 metres wide. It is 30 metres high."),
        ("Sales rose to 15 tonnes", "Sales rose from 10 tonnes in spring to 15 tonnes in autumn."),
        ("Smith died in 2001", "Smith was born in 1950 and died in 2001."),
        ("Turnout reached 70% in 2020", "Turnout was 60% in 2019 and 70% in 2020."),
        ("The fund holds 48.300,5 tonnes", "The fund holds 48,300.5 tonnes."),
        ("The deal was worth $3.6bn", "The deal was worth $3.6 billion."),
        ("The trial had 12 sites", "The trial had twelve sites."),
        ("Die Dosis betrug 2,125 mg und ist sicher", "Die Dosis betrug 2,125 mg, und das ist sicher."),
        ("Apollo had a staff of 36,180", TABLE),
        ("Treatment was explained to 79.4%, and 97.9% were treated with respect", CARE),
        ("Gemini made 19 flights", TABLE),
        ("The North had 5,310 in 2020", YEARS),
        ("Leeds has 310 beds", "city,doctors,beds\nLeeds,120,310"),
        ("Leeds has 310 beds", 'city;note;beds\nLeeds;"old, large";310'),
        ("The US exported 40 ships", "The United States exported 40 ships."),
        ("Notably, exports rose by 4%", "Annual exports rose by 4%."),
        ("The drug did not reduce mortality", "Mortality was not reduced by the drug."),
        ("The drug reduced mortality", "The drug reduced mortality but did not shorten stays."),
        ('Lopez said "we will never sell the harbour"', SPEECH),
        ('It is "the oldest weir in the county"', "It is the oldest weir<sup>[4]</sup> in the county."),
        ('It is "the oldest weir in the county"', "It is the oldest weir[4] in the county."),
        ('It is "the oldest weir in the county"', "It is the oldest weir^[4] in the county."),
        ("The mill closed on November 10, 2018", "The mill closed on Nov 10, 2018."),
        ("Fees doubled in 1998–99", "Fees doubled in 1998-1999."),
        ("It was cooled to 77 K", "It was cooled to 77 kelvin."),
        ("The colour of the tumour was analysed", "The color of the tumor was analyzed."),
        ("The gap is 50 um wide", "The gap is 50 micrometres wide."),
        (
            'Ann Moss of Reuters called it "a fine old weir"',
            "Ann Moss wrote for Reuters. It is a fine old weir.",
        ),
        *(
            ('It is "the oldest weir in the county"', f"It is the oldest weir{note} in the county.")
            for note in ("[a]", "[note 2]", "[citation needed]", "^4,5", "^(4,5)", "⁴", "[^4]")
        ),
        ("The firm has 300 staff", "The firm has three hundred staff."),
        ("Revenue was US$4.2B", "Revenue was 4.2 billion dollars."),
        ("It held 2 × 10⁵ cells", "It held 2 × 10^5 cells."),
        ("GPT-5 scored 90%, above GPT-4", "GPT-5 scored 90%. GPT-4 scored 86%."),
        ("59% of admissions were on the night shift", SHIFTS),
        ('Lopez: "we will never sell the harbour"', VOICES),
        ("长城全长21196公里", "据测量，长城全长21196公里，是世界文化遗产。"),
        ("Длину плотины составляют 14 метров", "Длина плотины составляет 14 метров."),
    ],
)
def test_what_the_source_says_is_matched(said, written):
    found = claim(said, written)
    assert (found.status, found.missing) == ("matched", ())


@pytest.mark.parametrize(
    ("said", "written", "kind", "found"),
    [
        ("The grant was $7.3 billion", "The grant was $7.3 million.", "unit", "$7.3 million"),
        ("The grant was €7.3 million", "The grant was $7.3 million.", "unit", "$7.3 million"),
        ("The dose was 2,125 mg", "The dose was 2.125 mg.", "figure", "2.125 mg"),
        ("The dose was 50 mmol", "The dose was 50 mg.", "unit", "50 mg"),
        ("The gap is 50 nm wide", "The gap is 50 µm wide.", "unit", "50 µm"),
        ("It runs at 80 MHz", "It runs at 80 kHz.", "unit", "80 kHz"),
        ("The pressure was 12 kPa", "The pressure was 12 mmHg.", "unit", "12 mmHg"),
        ("The trial had 5 sites", "The trial had 4 sites.", "figure", "4"),
        ("The low was -12 degrees", "The low was 12 degrees.", "direction", "12"),
        ("The weir is 30 metres wide", WEIR, "figure", "14"),
        ("The weir cost 500 pounds", "The weir was costly.", "no_figure", ""),
        ("Fees doubled in 1997–99", "Fees doubled in 1997-1998.", "figure", "1998"),
        ("It held 2 × 10⁶ cells", "It held 2 × 10^5 cells.", "name", "10^5"),
        ("GPT-5 scored 86%", "GPT-4 scored 86%.", "name", "GPT-4"),
        ("It came third in the league", "It came fifth in the league.", "direction", "fifth"),
        ("The dish is in northern China", "The dish is in southern China.", "direction", "southern"),
        ("Gemini had a staff of 36,180", TABLE, "figure", "12,400"),
        ("Treated with respect: 79.4%", CARE, "figure", "97.9"),
        ("Apollo had a staff of 17", TABLE, "figure", "36,180"),
        ("The North had 4,120 in 2020", YEARS, "figure", "5310"),
        ("Gemini employed 36,180 people", "Apollo employed 36,180 people.", "name", "Apollo"),
        ("The trial was run in Australia", "The trial was run in Austria.", "name", "Austria"),
        ("Australia banned the dye in 2004", "Austria banned the dye in 2004.", "name", "Austria"),
        ("The drug causes hypertension", "The drug causes hypotension.", "direction", "hypotension"),
        ("It was built by Ann Moss in 1911", "It was built by Tom Reed in 1911.", "name", "Tom Reed"),
        (
            "Jones defeated Smith in the final",
            "Smith defeated Jones in the final.",
            "order",
            "Smith defeated Jones",
        ),
        (
            "Sales went from 35 million to 20",
            "Sales went from 20 million to 35.",
            "order",
            "20 million to 35",
        ),
        ("Exports fell by 4% in May", "Exports rose by 4% in May.", "direction", "rose"),
        ("The drug did not reduce mortality", "The drug reduced mortality.", "direction", ""),
        ("The drug reduced mortality", "The drug did not reduce mortality.", "direction", "not reduce"),
        ('Lopez said "we will soon sell the harbour"', SPEECH, "no_quotation", ""),
        ("Danish saboteurs attacked Oslo docks overnight", WEIR, "absent", ""),
        ("长城全长31196公里", "据测量，长城全长21196公里，是世界文化遗产。", "figure", "21196"),
    ],
)
def test_a_conflict_is_wrong_and_is_named(said, written, kind, found):
    checked = claim(said, written)
    assert checked.status == "unmatched"
    assert (kind, found) in [(each.kind, each.found) for each in checked.reasons]


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("The mill will close next year", "The mill may close next year."),
        ("The test works in every case", "The test works in the vast majority of cases."),
        ("The method cut errors in patients", "The method cut errors in a simulation."),
        ("The vaccine causes autism", "Critics falsely claim that the vaccine causes autism."),
        ("The infants were given antibiotics at birth", "The infants were given antibodies at birth."),
        ("The weir is 30 metres wide", "The dam is 30 metres high.\n\nThe weir is 14 metres wide."),
        ("The dish spans 500 metres", "The dish spans a valley where 500 people lived."),
        ("41% of admissions were on the night shift", SHIFTS),
        ("59% named staff performance as a bottleneck", SURVEY),
        ("The firm has three hundred staff", "The firm has three offices and many staff."),
        ('Ann Moss: "we will never sell the harbour"', VOICES),
        ('Tom Reed said "we will never sell the harbour"', SPEECH),
        ("Turnout was 70% in 2019", "Turnout was 60% in 2019 and 70% in 2020."),
        ("Mercury had a staff of 36,180", TABLE),
        ("The South had 5,310 in 2020", YEARS),
        ("The weir is 14 metres wide and was blown up by Danish saboteurs", WEIR),
        ("The weir is 14 metres wide and is haunted by a drowned miller", WEIR),
    ],
)
def test_what_the_source_does_not_say_is_never_matched(said, written):
    assert claim(said, written).status != "matched"


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Earlier drives had fizzled out", "Past campaigns were short-lived, and largely unsuccessful."),
        ("Output fell by 4% in May", "Output in May: −4%."),
        ("Dogs are not allowed on the beach", "Dogs are banned from the beach."),
        ("Physicians prescribe it for colds", "Doctors prescribe it for colds."),
        ("About 1.2 million people voted", "In all, 1,234,567 people voted."),
        ("The weir is 46 feet wide", WEIR),
        ("The weir is 16 metres longer than it is wide", WEIR),
        ("The correlation of flow with age is -0.02", "| corr(Flow, Age) |\n| -0.0209908 |"),
        (
            "Lock has a median age of 49 over 627 rows",
            "| Site | median(Age) | count(*) |\n| Lock | 49.0 | 627 |",
        ),
        ("The accuracy was 87%", "The accuracy was 0.87."),
        ("42% of the patients were men", "Of the patients, 58% were women."),
        ("50% of the patients withdrew", "Half of the patients withdrew."),
        ("More than 300 adults enrolled", "We enrolled 412 adults."),
        ("Men were less likely than women to attend", "Women were more likely than men to attend."),
        ("The British cohort had 900 members", "The U.K. cohort had 900 members."),
        ("Staff grew by 25%", "Staff grew from 400 to 500."),
        ("Das Wehr ist sehr alt und wird von den Fischen gemieden", "Fish avoid the ancient weir."),
    ],
)
def test_a_rewording_or_a_calculation_is_no_alarm(said, written):
    assert claim(said, written).status == "partial"


def test_a_figure_is_found_after_hundreds_that_start_with_its_digits():
    codes = " ".join(f"Gate {n} is shut." for n in range(30_001, 30_701))
    assert claim("The weir is 30 metres long", f"{codes}\n\n{WEIR}").status == "matched"


def test_a_figure_that_follows_from_the_answers_others_is_not_missing():
    end = ended(f"{WEIR[:-1]} [1]. That makes 420 in area, and 777 in all.\n\n[1] {URL}", page(WEIR))
    assert [each.text for each in end.stray_citations] == ["777"]


PAGES = f"[Page 1]\nBeds.\n\n[Page 2]\nThe lock is 14 metres wide.\n\n[Page 3]\n{WEIR}"


@pytest.mark.parametrize(
    ("place", "status", "reasons"),
    [
        ("p. 3", "matched", []),
        ("pp. 2–3", "matched", []),
        ("p. 113", "matched", []),
        ("p. 2", "partial", [("other_page", "2", "3")]),
        ("p. 99", "unmatched", [("no_page", "99", "3")]),
    ],
)
def test_the_cited_page_is_checked(place, status, reasons):
    paper = result(PAGES, [Source(URL, pages=3, record=Record(pages="111-113"))], url=URL)
    (found,) = ended(f"The weir is 14 metres wide [1, {place}].\n\n[1] {URL}", paper).claims
    assert (found.status, [astuple(each) for each in found.reasons]) == (status, reasons)


@pytest.mark.parametrize(
    ("row", "statuses"),
    [
        ("| Apollo | 36,180 [1] | Not found |", ["matched"]),
        ("| Apollo | 36,180 [1] | 19 [1] |", ["matched", "unmatched"]),
        ("| Apollo [1] | 36,180 | 17 |", ["matched"]),
        ("| Apollo [1] | 17 | n/a |", ["unmatched"]),
        ("| Mercury | 36,180 [1] | |", ["partial"]),
    ],
)
def test_each_cell_answers_for_its_own_citation(row, statuses):
    end = ended(f"| Name | Staff | Flights |\n|---|---|---|\n{row}\n\n[1] {URL}", page(TABLE))
    assert [each.status for each in end.claims] == statuses


def test_a_claim_is_checked_against_its_own_source_alone():
    sources = page("Otters fish at dusk."), page("Apollo employed 36,180 people.", OTHER, "r2")
    said = "Apollo employed 36,180 people"
    end = ended(f"{said} [1].\n{said} [2].\n{said} [1][2].\n\n[1] {URL}\n[2] {OTHER}", *sources)
    assert [each.status for each in end.claims] == ["unmatched", "matched", "matched"]
    assert [each.status for each in end.citations if each.kind == "figure"] == ["not_found"]


def test_each_citation_answers_for_the_words_before_it():
    sources = page("Apollo employed 36,180 people."), page("Gemini flew nineteen times.", OTHER, "r2")
    said = "Apollo employed 36,180 people [{}], and Gemini flew 19 times [{}].\n\n"
    end = ended(f"{said.format(1, 2)}{said.format(2, 1)}[1] {URL}\n[2] {OTHER}", *sources)
    assert [each.status for each in end.claims] == ["matched", "unmatched"]


def test_a_source_that_was_not_read_matches_nothing():
    listed = hits([URL])
    said = listed.text.splitlines()[2].partition(".")[0]
    end = ended(f"{said} [1]. {said} [2]. {said} [3].\n\n[1] {URL}\n[2] {OTHER}", listed)
    assert [each.status for each in end.claims] == ["unmatched"] * 3
    assert [each.status for each in end.references] == ["seen", "never_retrieved", "never_retrieved"]


def test_the_passage_is_the_one_that_says_it_on_its_own_page():
    said = "Of those asked, 41% named staff performance."
    source = page(f"[Page 1]\nMalaria caused 41% of admissions.\n\n[Page 2]\nBeds.\n\n[Page 3]\n{said}")
    (found,) = ended(f"41% named staff performance [1, p. 3].\n\n[1] {URL}", source).claims
    assert [(source.text[each.start : each.end], each.page) for each in found.passages] == [(said, 3)]


def test_one_search_of_documents_holds_several_sources():
    text = (
        "[a.pdf, page 7, offset 900]\nThe weir is 14 metres wide.\n\n[b.md, offset 0]\nOtters fish at dusk."
    )
    found = result(text, [Source("a.pdf"), Source("b.md")], tool="search_docs")
    right, wrong = ended("The weir is 14 m wide (a.pdf). The weir is 14 m wide (b.md).", found).claims
    assert (right.status, right.passages[0].page, wrong.status) == ("matched", 7, "unmatched")


def test_a_row_is_found_deep_in_a_large_file():
    rows = [f"depot{number},{number * 7}" for number in range(40_000)]
    source = page("\n".join(["name,crates", *rows]))
    end = ended(f"Depot39001 has 273,007 crates [1]. Depot39002 has 273,007 crates [1].\n\n[1] {URL}", source)
    assert [each.status == "matched" for each in end.claims] == [True, False]


@pytest.mark.parametrize(
    "answer",
    [
        "The weir is 14 metres wide.[1] It is old.\n\n## Sources\n1. [Report](URL)",
        "- The **weir** is 14 metres wide [^a].\n\n[^a]: URL",
        "The weir is 14 metres wide ([source](URL)).",
        "The weir is [14 metres wide](URL).",
        "The weir is 14 metres wide [[1]](URL).",
        "The weir is 14 metres wide【1】。\n\n参考资料：\n【1】URL。",
        "The weir is 14 metres wide [1].\n\n**Quellen:** [1] Bericht (URL)",
        "The weir is 14 metres wide [1].\n\n---\nLähteet:\n1) <URL>",
        "The weir is 14 metres wide¹.\n\n¹ URL",
        "The weir is 14 metres wide<sup>1</sup>.\n\nReferences\n1. URL",
        "The weir is 14 metres wide [r1].",
        "The weir is 14 metres wide (r1).",
        "## Danish saboteurs strike\nThe weir is 14 metres wide [r1].",
        "The weir is 14 metres wide［１］。\n\n出典：\n［１］URL（2024年閲覧）",
        "The weir is 14 metres wide (1).\n\nSources:\n(1) URL",
        "The weir is 14 metres wide [Source 1].\n\nSource 1: URL",
        "The weir is 14 metres wide [1].\n\n## Sources\n| # | Source |\n|---|---|\n| 1 | URL |",
        "The weir is 14 metres wide [1].\n\n[1] Annual report",
        "The weir is 14 metres wide [1].\n\n[1]: URL",
        "The weir is 14 metres wide. Source: URL",
        "> The weir is 14 metres wide\n> — Annual report [1]\n\n[1] URL",
        "| Thing | Width | Source |\n|---|---|---|\n| Weir | 14 metres | [1] |\n\n[1] URL",
        *(
            f"The weir is 14 metres wide {cite}.\n\n[1] URL"
            for cite in (
                "[cite: 1]",
                "[Source: 1]",
                "[citation:1]",
                "[S1]",
                "(Source 1)",
                "<cite>1</cite>",
                "[^1^]",
                "【1†source】",
            )
        ),
        "[cite_start]The weir is 14 metres wide [cite: 1].",
        "According to [1]:\n\n> The weir is 14 metres wide\n\n[1] URL",
        "The report [1] says:\n- The weir is 14 metres wide.\n\n[1] URL",
    ],
)
def test_citations_are_read_as_models_write_them(answer):
    end = ended(answer.replace("URL", URL), page(WEIR))
    assert [each.status for each in end.claims] == ["matched"]
    assert [each.status for each in end.references] == ["read"]
    assert not end.stray_citations


def test_code_and_arrays_cite_nothing():
    end = ended("Use `rows[1]` or items[2], as in [10, 20].\n```\nx = y [1]\n```", page(WEIR))
    assert end.claims == end.references == ()


def test_a_paper_is_cited_by_author_and_year_and_its_year_vouches_for_nothing_else():
    paper = result(
        "Testing began in 2016.",
        [Source(URL, record=Record(authors=(Name("Webb", "Ann"),), year=2019))],
        url=URL,
    )
    answer = """Testing began in 2016 (Webb et al., 2019, p. 2). Testing began in 2019 (Webb, 2019).
        In a 2019 study, testing began in 2016 (Webb & Moss 2019). It was shown (Paris, 2019)."""
    assert [each.status for each in ended(answer, paper).claims] == ["matched", "unmatched", "matched"]


def image(page):
    return Image(Blob("0"), "image/png", 9, 9, 9, page)


@pytest.mark.parametrize(
    ("said", "mark", "is_from_image"),
    [
        ("The weir is 14 metres wide [1]", "confirmed", False),
        ("The lock is 14 metres wide [1, p. 2]", "unconfirmed", True),
        ("The curve peaks at 73% [1]", "unconfirmed", True),
        ("The weir is 41 metres wide [1, p. 1]", "wrong", False),
        ("The bar is 55 units tall (chart.png)", "unconfirmed", True),
    ],
)
def test_what_was_read_from_an_image_gets_neither_tick_nor_cross(said, mark, is_from_image):
    paper = result(PAGES, [Source(URL, pages=3)], url=URL)
    viewed = result("Page 2.", paper.sources, "r2", "view_page").named("r2", images=(image(2),))
    picture = result("A picture.", [Source("chart.png")], "r3", "attach").named("r3", images=(image(0),))
    end = ended(f"{said}.\n\n[1] {URL}", paper, viewed, picture)
    verdicts = (Verdict(0, "unsupported"),) if is_from_image else ()
    (found,) = marked(end, Verification(1, "judge", verdicts))
    assert (found.mark, found.claim.is_from_image, end.stray_citations) == (mark, is_from_image, ())
    assert found.opinion == ""
    assert found.claim.has_only_image == (is_from_image and "14" not in said)  # so no judge is asked


@pytest.mark.parametrize(("page", "mark"), [(2, "unconfirmed"), (3, "wrong")])
def test_a_page_that_a_kept_answer_viewed_still_counts_as_viewed(page, mark):
    kept = Source("kept/curve", behind=(URL,), viewed=(2,))
    paper = result(PAGES, [Source(URL, pages=3), kept], url=URL)
    (found,) = marked(ended(f"The weir is 14 metres wide and 73 long [1, p. {page}].\n\n[1] {URL}", paper))
    assert found.mark == mark and "support is on page" not in found.reason


@pytest.mark.parametrize(
    "cite",
    [
        "(Reed's Müller notes.md)",
        "[Source: reed’s_müller_notes.md, p. 3]",
        "(/home/ann/docs/old/Reed’s Müller notes.md)",
        "([notes](old/Reed%E2%80%99s%20M%C3%BCller%20notes.md))",
        "[Reed’s Müller notes]",
        "【4:0†Reed’s Müller notes.md】",
        "[Webb et al., 2019]",
        "[@webb2019]",
        "according to Webb (2019)",
    ],
)
def test_a_file_is_named_as_models_name_it(cite):
    record = Record(authors=(Name("Webb", "Ann"),), year=2019, key="webb2019")
    notes = result(WEIR, [Source("old/Reed’s Mu\u0308ller notes.md", record=record)], tool="attach")
    end = ended(f"The weir is 14 metres wide {cite}.", notes)
    assert [each.status for each in (*end.claims, *end.references)] == ["matched", "read"]


@pytest.mark.parametrize(
    "cite", ["[r2].", "(sql_query).", "(sales.csv).", "[1].\n\n[1] Query of the sales table"]
)
def test_a_figure_from_a_query_is_checked_against_its_rows(cite):
    file = result("region,crates\nNorth,10\nNorth,25\nNorth,4085", [Source("sales.csv")], tool="attach")
    sql = "SELECT region, SUM(crates) AS total FROM sales GROUP BY 1"
    rows = result("region | total\nNorth | 4120", file.sources, id="r2", tool="sql_query", sql=sql)
    for total, status in (("4,120", "matched"), ("4,210", "unmatched")):
        (found,) = ended(f"The North has a total of {total} crates {cite}", file, rows).claims
        assert found.status == status

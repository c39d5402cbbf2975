import pytest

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
        ("Output fell by 4% in May", "Output in May: −4%."),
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
        ("The hunt began in May and took 3 days", "The hunt begins in May, and takes three whole days."),
        ("Dogs are not allowed on the beach", "Dogs are banned from the beach."),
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
        ("Плотина имеет длину 14 метров", "Длина плотины составляет 14 метров."),
    ],
)
def test_what_the_source_says_is_matched(said, written):
    found = claim(said, written)
    assert (found.status, found.missing) == ("matched", ())


@pytest.mark.parametrize(
    ("said", "written", "missing"),
    [
        ("The grant was $7.3 billion", "The grant was $7.3 million.", "$7.3 billion"),
        ("The grant was €7.3 million", "The grant was $7.3 million.", "€7.3 million"),
        ("The dose was 2,125 mg", "The dose was 2.125 mg.", "2,125"),
        ("The dose was 50 g", "The dose was 50 mg.", "50"),
        ("The trial had 5 sites", "The trial had 4 sites.", "5"),
        ("The low was -12 degrees", "The low was 12 degrees.", "12"),
        ("The weir is 30 metres wide", WEIR, "30"),
        ("The weir is 30 metres wide", "The dam is 30 metres high.\n\nThe weir is 14 metres wide.", "30"),
        ("The weir cost 500 pounds", "The weir was costly.\n\nOtters swim. Some 500 people came.", "500"),
        ("The dish spans 500 metres", "The dish spans a valley where 500 people lived.", "500"),
        ("Fees doubled in 1997–99", "Fees doubled in 1997-1998.", "99"),
        ("41% of admissions were on the night shift", SHIFTS, "41%"),
        ("59% named staff performance as a bottleneck", SURVEY, "59%"),
        ("The firm has three hundred staff", "The firm has three offices and many staff.", "three hundred"),
        ("It held 2 × 10⁶ cells", "It held 2 × 10^5 cells.", "10⁶"),
        ("GPT-5 scored 86%", "GPT-4 scored 86%.", "GPT-5"),
        ("It came third in the league", "It came fifth in the league.", "third"),
        ("The dish is in northern China", "The dish is in southern China.", "northern"),
        ('Ann Moss: "we will never sell the harbour"', VOICES, "Ann Moss"),
        ("Turnout was 70% in 2019", "Turnout was 60% in 2019 and 70% in 2020.", "70%"),
        ("Gemini had a staff of 36,180", TABLE, "36,180"),
        ("Mercury had a staff of 36,180", TABLE, "36,180"),
        ("Treated with respect: 79.4%", CARE, "79.4%"),
        ("Apollo had a staff of 17", TABLE, "17"),
        ("The North had 4,120 in 2020", YEARS, "4,120"),
        ("The South had 5,310 in 2020", YEARS, "5,310"),
        ("Gemini employed 36,180 people", "Apollo employed 36,180 people.", "Gemini"),
        ("The weir was built by Ann Moss in 1911", "The weir was built by Tom Reed in 1911.", "Ann Moss"),
        ("Exports fell by 4% in May", "Exports rose by 4% in May.", "fell"),
        ("The drug did not reduce mortality", "The drug reduced mortality.", "not"),
        ("The drug reduced mortality", "The drug did not reduce mortality.", "reduced"),
        ('Tom Reed said "we will never sell the harbour"', SPEECH, "Tom Reed"),
        ('Lopez said "we will soon sell the harbour"', SPEECH, "we will soon sell the harbour"),
        ("The weir is 14 metres wide and was blown up by Danish saboteurs", WEIR, "Danish saboteurs"),
        ("The weir is 14 metres wide and is haunted by a drowned miller", WEIR, "haunted"),
        ("长城全长31196公里", "据测量，长城全长21196公里，是世界文化遗产。", "31196"),
    ],
)
def test_what_it_does_not_say_is_named(said, written, missing):
    found = claim(said, written)
    assert found.status != "matched"
    assert missing in found.missing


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
    assert [each.status for each in ended(answer, paper).claims] == ["matched", "partial", "matched"]

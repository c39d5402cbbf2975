import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.text.passages import Pages, Span, page_starts, passage_at, passages, sentences
from agent.text.terms import query_terms, terms

_PIECES = ["word ", "End. ", "\n", "\n\n", "\r\n", "中文。", " " * 900, "x" * 900, "\n[Page 2]\n", "\n# H\n"]
_PIECES += ["\nTable 1: Sites.", "\n| a | b |"]


@given(st.lists(st.sampled_from(_PIECES), max_size=80).map("".join))
def test_passages_and_sentences_hold_every_visible_character_once(text):
    spans = list(passages(text))
    parts = [part for span in spans for part in sentences(text, span)]
    for each in (spans, parts):
        assert "".join("".join(span.of(text) for span in each).split()) == "".join(text.split())
    assert all(passage_at(text, span.start) == span for span in spans)


def test_a_passage_stays_on_its_page():
    text = "[Page 1]\nShort.\n\n[Page 2]\nAlso short."
    assert [Pages(page_starts(text), len(text)).label(span) for span in passages(text)] == [
        ", page 1",
        ", page 2",
    ]


@pytest.mark.parametrize("layout", ["{caption}\n{rows}", "{caption}\n\n{rows}", "{rows}\n\n{caption}"])
@pytest.mark.parametrize("length", [2, 150])
def test_a_table_and_its_caption_are_one_passage(layout, length):
    rows = "\n".join(["| Mill weir | 1.4 |"] * length)
    tables = [layout.format(caption=f"Table {n}: {'Depths by site. ' * 12}End.", rows=rows) for n in (1, 2)]
    blocks = [f"Table 1 shows{' the depths' * 20}.", *tables, "The end."]
    text = "\n\n".join(blocks)
    assert [span.of(text) for span in passages(text)] == blocks


def test_initials_decimals_and_wrapped_lines_do_not_end_a_sentence():
    text = "Dr. J. Webb et al. 2017 saw 3.5 cases\nin a year. It rose."
    assert [span.of(text) for span in sentences(text, Span(0, len(text)))][1:] == ["It rose."]


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("cafe", "CAFÉ"),
        ("café", "cafe\u0301"),
        ("caching", "caches"),
        ("Maschinen", "Dampfmaschine"),
        ("Strasse", "Straße"),
        ("книгами", "книга"),
        ("مكتبة", "والمَكتبات"),
        ("长城", "万里长城很长"),
        ("タワー", "東京タワーは高い"),
        ("กรุงเทพ", "ฉันอยู่ที่กรุงเทพมหานคร"),
        ("서울", "서울에서"),
        ("किताब", "किताबें"),
        ("1200", "1,200"),
        ("89", "۸۹"),
        ("who", "The Who"),
    ],
)
def test_a_word_is_found_in_its_other_forms(asked, written):
    assert set(query_terms(asked)) & set(terms(written))
    assert not set(query_terms(asked)) & set(terms("Something else 别的"))


def test_a_sentence_goes_on_after_an_abbreviation():
    text = "It is small (Fig. 1), e.g. 3 mm. It grows."
    assert [each.of(text) for each in sentences(text, Span(0, len(text)))][1:] == ["It grows."]

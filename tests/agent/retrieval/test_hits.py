from agent.retrieval.hits import fused
from agent.retrieval.layout import StoredPassage, StoredText
from agent.text.passages import Span, passages
from tests.agent.evidence.samples import filler


def found(*texts):
    return [
        StoredPassage(StoredText(f"r{at}", "", text), Span(0, len(text))) for at, text in enumerate(texts)
    ]


def test_a_passage_that_barely_matches_is_left_out():
    hits = found(
        "The lighthouse keeper earned crowns.", "The lighthouse keeper earned little.", "A keeper of bees."
    )
    assert fused("lighthouse keeper earned crowns", hits, [], {}) == (hits[:2], False)


def test_a_passage_with_none_of_the_words_is_found_by_its_meaning():
    worded, meant = found("A salary of bees.", "The keeper earned crowns.")
    closeness = {worded.stored: {0: 0.1}, meant.stored: {0: 0.7}}
    assert fused("salary", [worded], [meant], closeness)[0][0] == meant


def test_a_passage_without_a_vector_keeps_the_place_that_its_words_gave_it():
    german, english = found("Der Wärter verdiente Kronen.", "The keeper earned crowns.")
    assert fused("Wärter Kronen", [german], [english], {english.stored: {0: 0.9}})[0] == [german, english]


def test_a_match_of_one_word_in_many_is_weak():
    assert fused("annual salary of the lighthouse keeper", found("A keeper of bees."), [], {})[1]


def test_the_best_match_brings_a_neighbour_that_is_fairly_close():
    stored = StoredText("r1", "", filler(4))
    _, before, best, after = (StoredPassage(stored, span) for span in passages(stored.text))
    closeness = {stored: {0: 0.3, before.span.start: 0.3, best.span.start: 0.8, after.span.start: 0.0}}
    assert fused("zebra", [], [best], closeness)[0] == [best, before]

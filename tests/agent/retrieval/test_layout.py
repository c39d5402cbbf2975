from agent.retrieval.layout import StoredPassage, StoredText, lay_out
from agent.text.passages import passages
from tests.agent.evidence.samples import filler

STORED = StoredText("r1", "Annual report", filler(9))
PASSAGES = [StoredPassage(STORED, span) for span in passages(STORED.text)]


def laid_out(*ranking, **options):
    return lay_out([PASSAGES[at] for at in ranking], "", 2_000, lambda stored: [], **options)[0].text


def test_neighbours_are_joined_in_the_place_of_the_better_one():
    first, last, other = (PASSAGES[at].span for at in (4, 6, 1))
    assert laid_out(6, 1, 4, 5) == (
        f"[r1, offset {first.start}: Annual report]\n{STORED.text[first.start : last.end]}\n\n"
        f"[r1, offset {other.start}]\n{other.of(STORED.text)}"
    )


def test_a_first_look_keeps_the_texts_own_order():
    assert laid_out(6, 1, in_order=True) == laid_out(1, 6)

from dataclasses import replace

from agent.folding.audit import carry, prose
from agent.history.entries import Steer, Summary
from agent.history.log import Log
from agent.history.sources import Source
from agent.text.tokens import count
from tests.agent.evidence.samples import URL, add_turn, page, result

FORGETFUL = "They talked."
ANSWER = "Costs fell by 41.5% in the trial. See doi:10.1000/xyz123 and https://a.org/invented."


def one_turn():
    return add_turn(Log(), "Read it", [page("Costs fell 41.5%.")], ANSWER)


def fold(draft, turns, previous=None, limit=1000):
    text, audit = carry(draft, turns, previous, limit)
    return Summary(text, 1, audit=audit)


def fates(summary):
    return {fact.text: fact.fate for fact in summary.audit}


def test_a_summariser_that_drops_everything_loses_nothing():
    summary = fold(FORGETFUL, one_turn().turns)
    assert fates(summary) == dict.fromkeys(
        ["41.5%", "10.1000/xyz123", "https://a.org/invented", URL], "restored"
    )
    assert f"{URL} (r1) Annual report" in summary.text
    assert "Costs fell by 41.5% in the trial. (r1)" in summary.text
    assert "https://a.org/invented (never retrieved)" in summary.text
    assert prose(summary.text) == FORGETFUL


def test_what_survives_in_another_spelling_is_kept_and_not_repeated():
    summary = fold("Down 41,5 percent, says example.org/report/.", one_turn().turns)
    assert fates(summary)["41.5%"] == fates(summary)[URL] == "kept"
    assert "41.5%" not in summary.text
    assert f"{URL} (r1)" in summary.text


def test_a_longer_number_or_address_does_not_pass_for_the_fact():
    assert set(fates(fold(f"141.5% at {URL}-2, 10.1000/xyz1234", one_turn().turns)).values()) == {"restored"}


def test_facts_pass_unchanged_through_later_folds():
    log = one_turn()
    documents = result("Text.", [Source("my notes/plan (old) 2019.md")], "r2", "search_docs")
    first = summary = fold(FORGETFUL, add_turn(log, "More", [documents], "Of 500 runs, 320 passed.").turns)
    for _ in range(3):
        summary = fold(FORGETFUL, [], summary)
    assert summary.text == first.text
    assert fates(summary) == fates(first)


def test_what_the_user_deleted_stays_deleted_and_what_they_added_is_carried():
    summary = fold(FORGETFUL, one_turn().turns)
    lines = [line for line in summary.text.splitlines() if "41.5" not in line and URL not in line]
    edited = replace(summary, text="\n".join([*lines, "My budget is $9,000."]))
    later = fold(FORGETFUL, [], edited)
    assert set(fates(later)) == {"10.1000/xyz123", "https://a.org/invented", "$9,000"}
    assert prose(edited.text) == f"{FORGETFUL}\n\nMy budget is $9,000."


def test_the_oldest_facts_are_lost_first_and_reported_once():
    log = Log()
    for number in range(30):
        add_turn(log, "Next", [page("Text.", f"{URL}/{number}", f"r{number}")])
    summary = fold("", log.turns, limit=150)
    order = [fact.fate for fact in summary.audit]
    assert count(summary.text) <= 150
    assert order == sorted(order) and set(order) == {"lost", "restored"}
    assert len(fold("", [], summary).audit) == order.count("restored")


def test_a_dropped_turn_is_not_carried():
    log = one_turn()
    log.append(Steer(1, None, "drop"))
    assert carry(FORGETFUL, log.turns, None, 1000) == (FORGETFUL, ())


def test_old_figures_give_up_their_words_before_any_is_lost():
    log = Log()
    for turn in range(1, 5):
        said = " ".join(f"That year the northern mill ground {turn}0{n} sacks of barley." for n in range(8))
        add_turn(log, "Next", [page(said, f"{URL}/{turn}", f"r{turn}")], said)
    summary = fold("", log.turns, limit=400)
    assert count(summary.text) <= 400
    assert set(fates(summary).values()) == {"restored"}
    assert "100; 101; 102; 103; 104; 105; 106; 107 (r1)" in summary.text
    assert "mill ground 407 sacks" in summary.text
    assert fates(fold("", [], summary, limit=400)) == fates(summary)

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from agent.accounting.limits import Limits
from agent.claims import uncited
from agent.claims.checking import check, check_latest
from agent.claims.marking import marked
from agent.evidence.turn_end import closing_entries
from agent.history.checks import Verdict, Verification
from agent.history.entries import Question, Rendition, Reply, Resumption, Withdrawal
from agent.history.log import Log
from agent.history.messages import AssistantMessage
from agent.history.runs import DELEGATE, Delegation, Task
from store.codec import encode
from store.upgrade import read_entry
from tests.agent.evidence.samples import URL, add_turn, buried, page, result

WEIR = "The weir is 14 metres wide."


def strays(log):
    return [each.text for each in log.turns[-1].end.stray_citations]


def test_asking_about_a_flagged_figure_does_not_clear_it():
    log = add_turn(Log(), "Is it over 5000?", [page(WEIR)], "It is 7777, so over 5000.")
    assert strays(log) == ["7777"]
    assert strays(add_turn(log, "Are you sure of 7777?", answer="It is 7777, so over 5000.")) == ["7777"]


def test_a_large_result_is_not_read_again_for_a_figure_that_it_lacks(monkeypatch):
    rows = "\n".join(f"{number},{number * 3}.5" for number in range(20_000))
    log = add_turn(Log(), "Well?", [page(rows)], "They are 59,997.5 and 123,456,789.")
    assert strays(log) == ["123,456,789"]
    monkeypatch.setattr(uncited, "BlockIndex", None)
    monkeypatch.setattr(uncited, "occurrences", None)
    assert strays(add_turn(log, "And the mean?", answer="It is 29,998.77.")) == ["29,998.77"]


def test_nor_for_a_quotation_whose_words_it_lacks(monkeypatch):
    log = add_turn(Log(), "Well?", [page(buried(WEIR))], 'It says "the weir is 14 metres wide".')
    assert strays(log) == []
    monkeypatch.setattr(uncited, "occurrences", None)
    assert strays(add_turn(log, "And?", answer='It says "the weir is haunted".')) == ["the weir is haunted"]


def test_a_withdrawn_turns_results_are_no_evidence():
    log = add_turn(Log(), "Well?", [page(WEIR)], WEIR)
    log.append(Withdrawal())
    assert strays(add_turn(log, "Well?", [page("Otters.", id="r2")], WEIR)) == ["14"]


def test_workers_pages_are_evidence_and_their_notes_are_not():
    notes = result(f"The weir is 14 metres wide, and 99 metres long ({URL}).", tool=DELEGATE)
    log = Log([Question("Well?"), Reply(AssistantMessage("Perhaps 55 metres.", (notes.call,)))])
    log.add_worker("w1", add_turn(Log(), "Measure it.", [page(WEIR)]))
    answer = f"{WEIR[:-1]} [1]. The weir is 99 metres long [1].\n\n[1] {URL}"
    for entry in (Delegation((Task("w1", notes.call.id, "", 1),)), notes, Reply(AssistantMessage(answer))):
        log.append(entry)
    end = check_latest(log)
    assert [(each.status, each.passages[0].result_id) for each in end.claims] == [
        ("matched", "w1.r1"),
        ("unmatched", "w1.r1"),
    ]
    assert log.open_turn
    assert "55" not in [each.text for each in end.citations]


def test_a_resumed_turn_gets_a_receipt_again_only_if_it_changes():
    source = page(buried(WEIR, paragraphs=5))
    log = Log([Question("Well?"), Reply(AssistantMessage("", (source.call,))), source])
    for going_on in ([], [Resumption()], [Resumption(), Reply(AssistantMessage(WEIR))]):
        for entry in going_on:
            log.append(entry)
        for entry in closing_entries(log, Limits()):
            log.append(entry)
    receipts = [each.text for each in log.entries if isinstance(each, Rendition) and each.form == "receipt"]
    assert [WEIR in each for each in receipts] == [False, True]


PIECES = [
    *'"“[]()|`>.,%-\n 1٣²*#',
    "\n\n",
    "[1]",
    "[2-3]",
    "weir wide ",
    "not ",
    "Ann said ",
    "Sources:",
    URL,
    "长",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_whatever_the_answer_its_offsets_and_indexes_hold(text):
    end = check(text, [page(text)])
    for claim in end.claims:
        assert all(0 <= start < stop <= len(text) for start, stop in (claim.span, *claim.marks))
        assert all(0 <= each.start < each.end <= len(text) for each in claim.passages)
        assert {each.reference for each in claim.passages} <= set(claim.references)
        assert all(index < len(end.references) for index in claim.references)
        assert all(each in claim.text for each in claim.missing)


def test_a_released_logs_marks_mean_what_they_did():
    said = "The weir is 14 metres wide [1]. It was built in 1920 [1]. Eels fly [2]."
    end = check(f"{said}\n\n[1] {URL}", [page(WEIR)])
    olds = [("matched", ()), ("partial", ("1920",)), ("unmatched", ())]
    claims = (
        replace(new, status=old[0], missing=old[1], reasons=())
        for new, old in zip(end.claims, olds, strict=True)
    )
    upgraded = read_entry(*encode(replace(end, claims=tuple(claims))), 2, Log())
    found = marked(upgraded, Verification(1, "judge", (Verdict(1, "supported", quotation="The weir"),)))
    assert [each.mark for each in found] == ["confirmed", "unconfirmed", "wrong"]
    assert all(
        words in each.reason for each, words in zip(found, ("looser", "1920", "never read"), strict=True)
    )

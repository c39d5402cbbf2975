import re
from dataclasses import astuple

from agent.history.checks import TurnEnd
from agent.history.entries import Resumption
from agent.history.log import Log
from tests.checked import ANSWER, reading, run, saying, verified, weir, weir_end
from tests.tui.transcript.stage import Stage, drag, question, screen, spot
from tui.transcript.view import Transcript

SIZE = (100, 50)


def chosen(app):
    return [(type(message).__name__, *astuple(message)) for message in app.chosen]


async def test_each_citation_has_a_mark_that_opens_its_claim_and_references_are_listed_once(view):
    view.show(weir())
    async with Stage(view).run_test(size=SIZE) as pilot:
        assert "wide [2]✓. It was built in 1920 [2, p. 3]✗. Salmon pass it [7]✗." in screen(view)
        assert "[2] The weir\n      a.example/weir  the model saw all of it" in screen(view)
        assert screen(view).count("10.9999/made.up") == 1
        assert "✗ never retrieved" in screen(view)
        assert "✗ It was built in 1920  Another figure: the source has “1902”, not “1920”." in screen(view)
        for text in ("[7]✗", "2 wrong", "[2] The weir"):
            x, y = spot(view, text)
            await pilot.click(view, (x + len(text) - 1, y))
        assert chosen(pilot.app) == [
            ("ClaimChosen", 1, 2),
            ("ClaimChosen", 1, 1),
            ("ResultChosen", "r1", 0, 27),
        ]
        _, y = spot(view, "[7]✗")
        assert (await drag(pilot, view, (0, y), (95, y))).endswith("[2, p. 3]. Salmon pass it [7].")


async def test_a_verdict_changes_the_mark_and_the_count_when_it_is_logged(view):
    log = weir()
    view.show(log)
    async with Stage(view).run_test(size=SIZE):
        log.append(verified().entries[-1])
        view.sync()
        assert "wide [2]✗." in screen(view)
        assert "Claims, by words and small-model:  ✗ 3 wrong" in screen(view)


async def test_a_mark_tells_what_was_sent_from_what_will_be(view):
    view.show(weir())
    async with Stage(view).run_test(size=SIZE):
        for form, said in (
            (("receipt", 8), "was sent whole · will be a receipt of ~8 tokens"),
            (("whole", 12), "was and will be sent whole"),
            (("dropped", 0), "was sent whole · will be left out"),
        ):
            view.mark({2: form}.get)
            assert re.search(rf"r1 · ~\d+ tokens · {said}", screen(view))


async def test_an_unfinished_last_turn_says_how_to_go_on_and_closes_once_when_resumed():
    view, log = (
        Transcript({"continue": "f7"}),
        Log([*reading(), saying("The weir", ending="partial"), TurnEnd()]),
    )
    view.show(log)
    async with Stage(view).run_test(size=SIZE):
        assert "F7 or /continue goes on" in screen(view)
        log.append(Resumption())
        view.sync()
        assert "/continue" not in screen(view)
        assert "1 request" not in screen(view)
        for entry in (saying(ANSWER), weir_end(), question("More?"), TurnEnd(), question("Well?")):
            log.append(entry)
        view.sync()
        assert [screen(view).count(text) for text in ("1 request", "made.up", "/continue")] == [1, 1, 0]


async def test_a_run_shows_its_attachment_tasks_and_interjections_and_opens_a_workers_source(view):
    view.show(run())
    async with Stage(view).run_test(size=SIZE) as pilot:
        for text in (
            "▸ attached notes.pdf",
            "◆ w1 Width and age\n       edited by the user · 1 result · 1 request · 100 in · 20 out · $0.01",
            "◆ w2 Salmon\n       added by the user",
            "▸ notes of w1, w2",
            "▸ removed task Otters",
            "You  Mention <b>salmon</b>.",
            "· Satchel told the model: Answer now.",
            "worker w1 saw all of it",
            "2 requests · 300 in · 50 out · $0.03",
        ):
            assert text in screen(view)
        view.focus()
        view.scroll_to_turn(1)
        await pilot.press("down", "down", "d", "enter", "down", "down", "down", "down", "enter")
        await pilot.click(view, spot(view, "Salmon"))
        assert chosen(pilot.app) == [
            ("WorkerChosen", "w1"),
            ("ResultChosen", "w1.r1", 0, 27),
            ("WorkerChosen", "w2"),
        ]


async def test_a_running_task_says_what_its_worker_is_doing(view):
    log = Log(run().entries[:7])
    log.add_worker("w1", Log(reading()[:2]))
    view.show(log)
    async with Stage(view).run_test(size=SIZE):
        assert "◇ w1 Width and age\n       fetch_page a.example/weir" in screen(view)
        assert "◇ w2 Salmon\n       waiting…" in screen(view)
        assert "notes of" not in screen(view)

from agent.evidence.layout import Shelved, lay_out


def test_a_passage_that_barely_matches_is_left_out():
    texts = (
        "The lighthouse keeper earned crowns.",
        "The lighthouse keeper earned little.",
        "A keeper of bees.",
    )
    hits = [(Shelved(f"r{number}", "", text), 0) for number, text in enumerate(texts)]
    _, shown = lay_out(hits, "lighthouse keeper earned crowns", 1_500)
    assert [each.text for each in shown] == list(texts[:2])

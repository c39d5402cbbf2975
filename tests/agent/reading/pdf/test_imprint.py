import pytest

from agent.reading.pdf.imprint import own_journal


@pytest.mark.parametrize(
    ("margins", "place"),
    [
        (
            "Proceedings of River Science 74:282–310, 2022",
            ("Proceedings of River Science", "74", "", "282-310"),
        ),
        ("Lee, (2018). On weirs. Journal of\nRivers, 1(2), 16.", ("Journal of Rivers", "1", "2", "16")),
        ("Water Research Letters 15 (2014) 1929-1958", ("Water Research Letters", "15", "", "1929-1958")),
        ("Submitted to the Journal of Rivers, 12 March", ("", "", "", "")),
    ],
)
def test_a_running_head_gives_the_journal_and_the_text_does_not(margins, place):
    record = own_journal(margins, "On weirs\nRoux, A. Journal of Locks, 3(4), 5-6.")
    assert (record.container, record.volume, record.issue, record.pages) == place

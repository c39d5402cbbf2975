from agent.claims.checking import examine_latest
from agent.evidence import receipt as receipts
from agent.history.log import Log
from agent.history.sources import Source
from agent.text.tokens import count
from tests.agent.evidence.samples import URL, add_turn, buried, filler, hits, page, result

FIGURE = "Exports rose to 1,250 tonnes after the strike."
QUOTE = "The mayor called it a triumph of stubborn patience."


def receipt(source, question, answer):
    log = add_turn(Log(), question, [source], answer)
    return receipts.receipt(source, question, examine_latest(log, answer))


def test_errors_and_small_results_get_no_receipt():
    assert receipt(page(filler(2)), "Q", "A") is None
    assert receipt(result(filler(50), is_error=True), "Q", "A") is None


def test_it_keeps_the_sentences_behind_figures_and_quotations():
    source = page(buried("The hall seats 1,250 guests.", FIGURE, QUOTE))
    text = receipt(source, "What happened?", "Exports hit 1250 tonnes, “a triumph of stubborn patience”.")
    for part in ("r1", URL, "Annual report", FIGURE, QUOTE):
        assert part in text
    assert "guests" not in text
    assert count(text) <= 200


def test_it_stretches_to_twice_its_size_and_then_leaves_whole_sentences_out():
    amounts = range(7001, 7017)
    wordy = "In a year that everyone in the old town still remembers, it made {} barrels, as the books show."
    source = page(buried(*map(wordy.format, amounts), paragraphs=2))
    text = receipt(source, "How many?", ", ".join(f"{amount} barrels" for amount in amounts))
    kept = [line.partition(": ")[2] for line in text.splitlines()[1:]]
    assert len(kept) >= 12
    assert set(kept) <= set(map(wordy.format, amounts))
    assert count(text) <= 400


def test_where_room_runs_short_the_sentences_with_figures_stay():
    trades = "weavers bakers masons tanners coopers brewers fullers glaziers potters thatchers dyers smiths"
    wordy = (
        "The {0} of the old town, whom everyone still remembers, kept a hall "
        "where {0} and their guests met on feast days."
    )
    plain = [wordy.format(trade) for trade in trades.split()]
    answer = " ".join(f"{sentence[:-1]} [1]." for sentence in [*plain, FIGURE]) + f"\n\n[1] {URL}"
    text = receipt(page(buried(*plain, FIGURE, paragraphs=2)), "Who met?", answer)
    assert FIGURE in text
    assert not all(sentence in text for sentence in plain)


def test_without_figures_it_keeps_what_supports_the_answer():
    text = receipt(page(buried(QUOTE)), "Who was pleased?", "The mayor praised their patience.")
    assert QUOTE in text
    assert count(text) <= 200


def test_a_search_keeps_the_address_of_every_hit():
    urls = [f"https://example.org/articles/{number}/a-long-title-for-this-one" for number in range(10)]
    assert set(urls) <= set(receipt(hits(urls), "Find it", "Nothing useful.").splitlines())


def test_a_redirected_page_keeps_its_title_and_final_address():
    moved = result(filler(20), [Source(URL, "Moved"), Source("https://a.org", "Moved")], url="https://a.org")
    assert receipt(moved, "Q", "A").startswith(f"[Receipt for r1: Moved {URL};")


def test_a_recall_leaves_little_behind():
    recalled = result(buried(FIGURE, paragraphs=6), tool="recall", query="exports")
    assert count(receipt(recalled, "Exports?", "They rose.")) < 30
    assert FIGURE in receipt(recalled, "Exports?", "1,250 tonnes.")


def test_it_passes_the_limit_before_it_cuts_a_sentence():
    amounts = range(7001, 7005)
    aside = "as everyone in the old town by the river still likes to tell visitors on long winter evenings"
    source = page(buried(*(f"Once, {aside}, it made {each} barrels, {aside}." for each in amounts)))
    text = receipt(source, "How many?", ", ".join(f"{amount} barrels" for amount in amounts))
    assert all(f"Once, {aside}, it made {amount} barrels, {aside}." in text for amount in amounts)
    assert count(text) <= 400


def test_it_keeps_each_claims_passage_with_its_page():
    source = page(f"[Page 1]\n{filler(9)}\n\n[Page 2]\n{QUOTE}\n\n{filler(9)}\n\n[Page 3]\n{FIGURE}")
    text = receipt(source, "Q", f"The mayor saw a triumph of patience [1]. Exports rose [1].\n\n[1] {URL}")
    assert text.splitlines()[1:] == [
        f"@{source.text.index(QUOTE)}, page 2: {QUOTE}",
        f"@{source.text.index(FIGURE)}, page 3: {FIGURE}",
    ]


def test_digits_alone_do_not_make_a_passage_used():
    dish = "The dish is 500 metres across."
    text = receipt(page(buried("A farmer donated $500.", dish)), "How big?", "It is a 500-metre dish.")
    assert dish in text
    assert "donated" not in text


def test_a_row_is_kept_whole_under_its_heading_and_apart_from_the_next():
    table = "Name | Staff\nMercury | 9,100\nApollo | 36,180\nGemini | 12,400"
    text = receipt(page(buried(table)), "How many?", "Apollo had a staff of 36,180.")
    assert [line.partition(": ")[2] for line in text.splitlines()[1:]] == ["Name | Staff", "Apollo | 36,180"]


def test_a_document_keeps_its_own_name_page_and_offset():
    pieces = f"[a.pdf, page 7, offset 900]\n{FIGURE}\n\n[b.md, offset 0]\n{filler(9)}"
    found = result(pieces, [Source("a.pdf"), Source("b.md")], tool="search_docs")
    text = receipt(found, "Q", "Exports rose to 1,250 tonnes (a.pdf).")
    assert f"a.pdf @900, page 7: {FIGURE}" in text
    assert "search_docs has the rest" in text


def test_a_recall_keeps_what_a_claim_took_from_an_earlier_turns_page():
    log = add_turn(Log(), "Q", [page(buried(QUOTE))])
    recalled = result(buried(QUOTE, paragraphs=6), id="r2", tool="recall", query="mayor")
    answer = f"The mayor saw a triumph of patience [1].\n\n[1] {URL}"
    findings = examine_latest(add_turn(log, "Who?", [recalled], answer), answer)
    assert receipts.receipt(recalled, "Who?", findings).splitlines() == [
        "[Receipt for r2: recall]",
        f"@{recalled.text.index(QUOTE)}: {QUOTE}",
    ]


def test_a_heading_or_one_word_in_common_keeps_nothing():
    source = page(buried("The town hall is old.", "Patience is rare.", FIGURE, paragraphs=3))
    text = receipt(source, "Q", "## The town hall\nExports rose to 1,250 tonnes [r1]. Patience!")
    assert [line.partition(": ")[2] for line in text.splitlines()[1:]] == [FIGURE]

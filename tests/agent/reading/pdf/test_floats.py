import pytest

from tests.agent.reading.pdf.test_read import COLUMNS, PROSE, prose, read, real
from tests.fakes.printed import box, picture, row, rule, text
from tests.shared_data import needs_shared_data

BODY = " ".join(PROSE)
NAMED = [(200, "Mill"), (272, "Lock"), (344, "Ford")]


def table(y, name):
    rows = (row(y + 12 + 14 * n, COLUMNS, f"{name} {n}", "1.4", "2.0") for n in range(3))
    return rule(y) + "".join(rows) + rule(y + 46)


@pytest.mark.parametrize("drop", [-8, 62], ids=["above", "below"])
def test_a_caption_comes_just_before_its_own_table(drop):
    page = "".join(table(y, name) + text(72, y + drop, f"Table {y}: {name}s.") for y, name in NAMED)
    written = read(prose(100) + page + prose(500)).text
    assert all(f"\n\nTable {y}: {name}s.\n| {name} 0 |" in written for y, name in NAMED)


def test_a_chart_is_marked_under_its_caption_with_its_labels():
    bars = rule(300, 100, 300) + box(120, 220, 30, 80) + box(200, 250, 30, 50)
    labels = text(120, 310, "Mill", 6) + text(200, 240, "41%", 6)
    written = read(prose(100) + bars + labels + text(72, 335, "Figure 1: Floods.") + prose(380)).text
    assert written.endswith(
        f"{BODY}\n\nFigure 1: Floods.\n(figure, not shown; its labels: 41%; Mill)\n\n{BODY}"
    )


@pytest.mark.parametrize("caption", ["", "Table 1: Depths."])
def test_a_picture_is_marked_where_it_stands(caption):
    written = read(prose(100) + text(72, 190, caption) + picture(72, 200, 300, 150) + prose(380)).text
    mark = f"{caption}\n(figure, not shown)".lstrip()
    assert written.endswith(f"{BODY}\n\n{mark}\n\n{BODY}")


def test_a_logo_and_a_shaded_panel_are_no_figures():
    page = picture(72, 20, 150, 50) + f"q 0.9 g {box(60, 180, 300, 70)} Q " + prose(100) + prose(200)
    assert "figure" not in read(page).text


@needs_shared_data
def test_a_real_papers_charts_and_captions():
    written = real("papers/raghu22a.pdf").text
    assert "Capillary Wedge Pressure. We focus on the probability" in written
    assert "| 72.6 ± 2.7 |" in written.partition("\nTable 2: ")[2].partition("\n\n")[0]
    assert written.count("(figure, not shown") >= 14
    assert written.count("\ufffd") < 10

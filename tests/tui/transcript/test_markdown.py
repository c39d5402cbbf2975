import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tui.transcript.stage import ANSWER
from tui.safe_text import printable
from tui.transcript.highlight import highlighted, load_lexers, take_wanted
from tui.transcript.lines import Span, wrap
from tui.transcript.markdown import render_markdown
from tui.transcript.splitter import Splitter

PIECES = [
    "word ",
    "日本語",
    "👩‍👩‍👧",
    "\u0301",
    "\u200b",
    "سلام",
    "\n",
    "\n\n",
    " ",
    "\t",
    "\x1b[2J",
    "x" * 30,
]
SYNTAX = [
    "- ",
    "1. ",
    "> ",
    "# ",
    "```",
    "|",
    "|-|-|\n",
    "**",
    "*",
    "`",
    "~~",
    "[a](http://b)",
    "![",
    "&#27;",
    *("$", "$$", "\\(", "\\)", "\\frac", "{", "}", "^", "\ufdd07\ufdd2", "\ufdd17\ufdd2"),
]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=40).map("".join)


def chunks(text, step=10**9):
    splitter = Splitter()
    for at in range(0, len(text), step):
        splitter.feed(text[at : at + step])
    return splitter.chunks


def drawn(text, width=60):
    return [line.text.rstrip() for chunk in chunks(text) for line in chunk.lines(width)][1:]


def links(text):
    return [span.action.url for line in render_markdown(text, 200) for span in line.spans if span.action]


@given(texts(PIECES), st.integers(4, 50))
def test_wrapped_rows_fit_and_join_back_into_the_text(text, width):
    lines = wrap([Span(text[:7], "strong"), Span(text[7:])], width)
    assert all(line.width <= width for line in lines)
    assert "".join(line.text + line.ending for line in lines) == printable(text).replace("\t", "    ") + "\n"


@given(texts(PIECES + SYNTAX), st.integers(1, 60))
def test_any_markdown_is_drawn_without_control_codes(text, width):
    assert all(printable(row) == row and "\n" not in row for row in drawn(text, width))


@given(texts(PIECES + SYNTAX + ["long line. " * 300]), st.integers(3, 900))
def test_chunks_do_not_depend_on_how_the_text_arrived(text, step):
    assert chunks(text, step) == chunks(text)


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        ANSWER.replace("\n", "\r\n"),
        "1. one\n\n1. two\n\n   more\n\n1. three\n\nafter",
        "```\na\n\nb\n    ```\n\nc\n```\n\nafter",
        "- item\n\n  ```sh\n  a\n\n  b\n  ```\n\nafter",
        "".join(f"{n}. item\n" for n in range(1, 900)),
        "```text\n" + "x = 1\n\n" * 900 + "```\nafter",
    ],
    ids=["answer", "crlf", "loose list", "fence in a fence", "fence in a list", "long list", "long fence"],
)
def test_chunks_draw_what_the_whole_text_would(text):
    assert drawn(text) == [line.text.rstrip() for line in render_markdown(text, 60)]


@pytest.mark.parametrize("start, unit", [("", "word "), ("", "語"), ("", "- item\n"), ("```\n", "code\n")])
def test_one_huge_block_is_cut_into_small_chunks_and_loses_nothing(start, unit):
    text = start + unit * 6_000
    assert max(len(chunk.source) for chunk in chunks(text)) < 2_100
    assert "".join(drawn(text)).count(unit.strip("- \n")) == 6_000


def test_a_long_table_repeats_its_header():
    lines = drawn("| key | value |\n|---|---|\n" + "| a | b |\n" * 1_000)
    assert lines.count("key   value") == 2
    assert lines.count("a     b") == 1_000


@pytest.mark.parametrize("columns", range(2, 9))
def test_no_word_of_a_table_is_broken_at_80_columns(columns):
    cells = ["Hydroxychloroquine against placebo", "412", "randomised, double-blind", "0.82 (0.71–0.95)"] * 2
    row = f"| {' | '.join(cells[:columns])} |\n"
    lines = drawn(f"{row}{'|---' * columns}|\n{row}", 76)
    assert {word.rstrip(":") for line in lines for word in line.split() if "─" not in word} == set(
        " ".join(cells[:columns]).split()
    )


def test_a_wide_table_wraps_to_fit_and_a_wider_one_becomes_records():
    lines = drawn("| n | text |\n|--:|---|\n| 1 | " + "long words " * 10 + "|", 30)
    assert max(map(len, lines)) <= 30
    assert " ".join(lines).count("long") == 10
    assert (
        drawn("| heading " * 9 + "|\n" + "|-" * 9 + "|\n" + "| contents " * 9 + "|", 30)[0]
        == "heading: contents"
    )


@pytest.mark.parametrize(
    "text", ["[id=1,state=X]", "[/", "[@click=app.quit]x[/]", "List<int>", "[1]: http://a.org"]
)
def test_markup_and_html_are_shown_literally(text):
    assert drawn(text) == [text]


def test_only_web_addresses_become_links():
    assert links("[a](file:///x) [b](javascript:x) [c](ssh://host) <mailto:a@b.org> ![d](data:x)") == []
    assert links("[a](https://a.org/&#x202e;\x1b]52;x)") == []
    assert links("[a](<https://a.org/\x1b]52>)") == ["https://a.org/%1B%5D52"]
    assert links("See https://a.org/x_(y), (https://b.org/z). https://c.org。次") == [
        "https://a.org/x_(y)",
        "https://b.org/z",
        "https://c.org",
    ]


def test_code_is_plain_until_its_lexer_is_loaded():
    assert highlighted("return 1", "lua") == highlighted("return 1", "no-such") == [Span("return 1")]
    load_lexers(take_wanted())
    assert highlighted("return 1", "lua")[0] == Span("return", "keyword")
    assert highlighted("return 1", "no-such") == [Span("return 1")]
    assert take_wanted() == []


@pytest.mark.parametrize(
    "text, shown",
    [
        (r"So \(\int f(x)\,dx\) is $a_i * b_i * c$.", ["So ∫ f(x) dx is a_i * b_i * c."]),
        ("$$\nu\n=\nt\n- v\n+ w\n$$", ["    u", "    =", "    t", "    - v", "    + w"]),
        ("\\[\nu\n\n- v\n\\]\n\nafter", ["    u", "    - v", "", "after"]),
        ("> $$\n> a\n> - b\n> $$", ["│     a", "│     - b"]),
        (r"$T = 2\pi\sqrt{\frac{L}{g}}$, $\frac{1}{2}mv^2$", ["T = 2π√(L/g), (1/2)mv²"]),
        (r"$\frac{a+b}{c^{n+k}} \le \hat{x} \in \mathbb{R}$", [r"(a+b)/(c^(n+k)) ≤ \hat{x} ∈ ℝ"]),
        (r"$\unknown{x}\{y\}$", [r"\unknown{x}{y}"]),
        ("| a |\n|---|\n| $|x|$ |", ["a", "───", "|x|"]),
        ("From $5 to $10, US$7 or 8$, $HOME/$USER", ["From $5 to $10, US$7 or 8$, $HOME/$USER"]),
        (r"`$x^2$` and \[1\] and \$a\$", ["$x^2$ and [1] and $a$"]),
        ("    echo $a$ \\(b\\)", [r" echo $a$ \(b\)"]),
    ],
)
def test_tex_is_readable_and_what_only_looks_like_it_is_left_alone(text, shown):
    assert drawn(text) == shown


@pytest.mark.parametrize(
    "text, bold",
    [
        ("**结论：**水位", "结论："),
        ("これは**「重要」**です", "「重要」"),
        ("**수위(m)**는", "수위(m)"),
        ("**甲：**乙**丙。**丁", "甲：丙。"),
        ("水 ** 位 ** 高", ""),
    ],
)
def test_emphasis_needs_no_spaces_in_scripts_that_have_none(text, bold):
    (line,) = render_markdown(text, 60)
    assert "".join(span.text for span in line.spans if "strong" in span.roles) == bold

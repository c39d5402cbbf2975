import pytest

from agent.errors import ToolError
from agent.reading.extract import extract


def read(body, preamble=""):
    source = f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"
    return extract(source.encode(), name="a.tex")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\section{Sites} Caf\'e, 5\% % not this", "## Sites\n\nCafé, 5%"),
        (r"It is $T = 2\pi\sqrt{L/g}$ long.", r"It is $T = 2\pi\sqrt{L/g}$ long."),
        (r"\begin{equation}a<b\label{e}\end{equation}", "$$a<b$$ [e]"),
        (r"\$450\footnote{In 2016.} \cite{roux}", "$450 (Footnote: In 2016.) [roux]"),
        (r"\begin{tabular}{ll}a & b\\\hline 1 & 2\end{tabular}", "| a | b |\n|---|---|\n| 1 | 2 |"),
        (r"\verb|<b>%| is \textless{} 3", "`<b>%` is < 3"),
        (r"\newcommand{\our}[1]{Weir-#1}\our{2} wins.", "Weir-2 wins."),
        (r"\unknown{kept}", r"\unknown{kept}"),
    ],
)
def test_a_paper_reads_as_it_would_be_printed(source, expected):
    assert read(source).text == expected


def test_the_title_comes_from_the_preamble():
    assert read("Text.", r"\usepackage{x}\title{On Weirs\thanks{Funded.}}").title == "On Weirs"


def test_another_file_is_named_and_never_opened(tmp_path):
    (other := tmp_path / "other.tex").write_text("Private")
    assert "Private" not in (text := read(f"\\input{{{other}}}").text)
    assert text.startswith("[Not read: the file ")


def test_macros_that_multiply_are_refused():
    preamble = r"\def\a{" + "x" * 1000 + r"}\def\b{" + r"\a " * 100 + r"}\def\c{" + r"\b " * 100 + "}"
    with pytest.raises(ToolError, match="LaTeX file is over the limit"):
        read(r"\c", preamble)


@pytest.mark.parametrize(
    ("authors", "families"),
    [
        (r"\author{Megan Lee\thanks{Tom Roe (MIT).}\\Leeds University \and Ana Nu\~nez}", "Lee Nuñez"),
        (
            r"\author{\textbf{Megan Lee}$^{1}$ \quad Bo Li\inst{2},\\ Ann Roux\\Leeds University}",
            "Lee Li Roux",
        ),
        (r"\author[1]{\fnm{Megan} \sur{Lee}}\email{a@b.org}\author*[2]{Bo Li\corref{a}}", "Lee Li"),
        (r"\author{\IEEEauthorblockN{Megan Lee}\IEEEauthorblockA{Palo Alto}}", "Lee"),
        (r"\author{Megan Lee\\MIT\\Ann Roux\\MIT}", ""),
        (r"\author{Megan Lee \and anonymous}", ""),
    ],
)
def test_the_authors_are_all_there_or_none(authors, families):
    assert [each.family for each in read("Text.", authors).record.authors] == families.split()

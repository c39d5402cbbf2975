import re

import pytest

from agent.errors import ToolError
from agent.history.records import Name, Update
from agent.reading.extract import extract

PAPER = r"""<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><?properties open_access?><front>
<journal-meta><journal-title>Rivers</journal-title></journal-meta><article-meta>
<article-id pub-id-type="pmc">77</article-id><article-id pub-id-type="doi">10.1234/weirs</article-id>
<title-group><article-title>Weirs &amp; <italic>Salmo</italic><xref>*</xref></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>van der Berg</surname>
<given-names>Ann</given-names></name></contrib><contrib><collab>The Weir Group</collab></contrib>
<contrib contrib-type="editor"><name><surname>Ed</surname></name></contrib></contrib-group>
<pub-date><year>2020</year></pub-date><fpage>3</fpage><lpage>9</lpage>
<related-article related-article-type="retraction-forward"/><abstract><p>Fish pass.</p></abstract>
</article-meta></front><body><sec><label>1</label><title>Results</title>
<p>In 2019<xref ref-type="bibr">12</xref>, 10<sup>5</sup> fish swam 3&ndash;4 km.
<table-wrap><label>Table 1</label><caption><p>Counts</p></caption><alternatives><graphic/><table>
<thead><tr><td>Weir</td><td>Fish</td></tr></thead><tr><td rowspan="2">Mill</td><td>41</td></tr>
<tr><td>7</td></tr></table></alternatives></table-wrap></p>
<sec><title>Model</title><disp-formula><alternatives><tex-math>\documentclass{minimal}
\begin{document}$$a<![CDATA[<]]>b$$\end{document}</tex-math><mml:math><mml:mi>twice</mml:mi></mml:math>
</alternatives></disp-formula><p>So <inline-formula><mml:math><mml:msup><mml:mi>x</mml:mi><mml:mn>2</mml:mn>
</mml:msup></mml:math></inline-formula> and <inline-formula><inline-graphic/></inline-formula>.</p></sec>
</sec></body><back><ref-list><ref><label>12</label><element-citation><name><surname>Lee</surname
><given-names>M</given-names></name><source>Dams</source><year>2001</year><volume>4</volume
><pub-id pub-id-type="doi">10.1234/dams</pub-id></element-citation></ref></ref-list></back>
<sub-article><body><p>Reviewer 2 objects.</p></body></sub-article></article>"""


def test_a_paper_keeps_its_sections_tables_formulas_and_references():
    assert extract(PAPER.encode(), content_type="application/xml").text.split("\n\n") == [
        "# Weirs & Salmo",
        "## Abstract",
        "Fish pass.",
        "## 1 Results",
        "In 2019[12], 10^5 fish swam 3–4 km.",
        "Table 1 Counts",
        "| Weir | Fish |\n|---|---|\n| Mill | 41 |\n| Mill | 7 |",
        "### Model",
        "$$a<b$$",
        "So $x^{2}$ and [Formula, not read].",
        "## References",
        "12 Lee M. Dams. 2001. 4. doi:10.1234/dams",
    ]


def test_its_front_matter_is_its_record():
    record = extract(PAPER.encode(), name="weirs.nxml").record
    assert record.authors == (Name("van der Berg", "Ann"), Name(literal="The Weir Group"))
    assert (record.year, record.container, record.pages) == (2020, "Rivers", "3-9")
    assert (record.doi, record.pmcid, record.updates) == ("10.1234/weirs", "PMC77", (Update("retraction"),))


def test_a_paper_whose_publisher_withholds_the_body_says_so():
    article = re.sub("<body>.*</back>", "", PAPER[PAPER.index("<article") :], flags=re.S)
    document = extract(f"<pmc-articleset>{article}</pmc-articleset>".encode())
    assert document.is_partial and document.text.startswith("[Note: This is only the abstract.")


@pytest.mark.parametrize(
    "markup", [PAPER[:1200], "<pmc-articleset><error>No such id</error></pmc-articleset>"]
)
def test_what_is_no_whole_paper_is_refused(markup):
    with pytest.raises(ToolError, match=r"incomplete|no paper"):
        extract(markup.encode())

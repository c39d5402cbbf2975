import json
from itertools import count

import pytest

from agent.errors import ToolError
from agent.reading.document import Elsewhere, NeedsBrowser
from agent.reading.extract import extract
from tests.shared_data import DATA, needs_shared_data

URL = "https://a.example/rivers/weir"
PROSE = "<p>The weir was rebuilt after the flood, and it now holds the river at a steady level all year.</p>"
MENU = '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
ARTICLE = '<meta property="og:type" content="article">'


def page(body, head="", url=URL):
    markup = f"<!doctype html><html><head><title>Weir</title>{head}</head><body>{MENU}{body}</body></html>"
    return extract(markup.encode(), content_type="text/html", url=url)


def within_article(markup):
    return page(f"<article>{PROSE}{markup}{PROSE.replace('weir', 'lock')}</article>").text


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps(fields)}</script>'


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        (
            '<span class="mwe-math-element"><span style="display: none"><math alttext="{\\displaystyle T^2}">'
            '<mi>T</mi></math></span><img class="mwe-math-fallback-image-inline" alt="T^2"></span>',
            "$T^2$",
        ),
        ('<script type="math/tex">a<b</script>', "$a<b$"),
        ("<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", r"$\frac{1}{x^{2}}$"),
        ("<mml:math><mml:msqrt><mml:mi>g</mml:mi></mml:msqrt></mml:math>", r"$\sqrt{g}$"),
        ("<math><msup><mn>10</mn><mn>5</mn></msup></math>", "$10^{5}$"),
        (
            '<span class="katex"><math><semantics><mi>k</mi><annotation encoding="application/x-tex">k_n'
            '</annotation></semantics></math><span class="katex-html">kn</span></span>',
            "$k_n$",
        ),
        (
            "<mjx-container><svg></svg><mjx-assistive-mml><math><mi>z</mi></math></mjx-assistive-mml></mjx-container>",
            "$z$",
        ),
        ('<img class="latex" src="a.png" alt="e^x">', "$e^x$"),
        ('<img src="https://a.example/render/svg/1" alt="{\\displaystyle \\pi r}">', r"$\pi r$"),
        (r"\(a_1 * b_2\)", r"\(a_1 * b_2\)"),
        ('<span hidden><math><mi>q</mi></math></span><img src="q.svg">', "$q$"),
        ('<math><menclose notation="top"><mi>x</mi></menclose></math>', r"$\overline{x}$"),
        ("<mjx-container><svg><path/></svg></mjx-container>", "[Formula, not read]"),
        ('<span class="katex"><span>x</span><span>2</span></span>', "[Formula, without its layout: x 2]"),
        ('<img src="17.gif">', "[Image, not read]"),
        ('<img src="17.gif" alt="2 pi">', "[Image: 2 pi]"),
        ("10<sup>5</sup>", "10^5"),
        ('10<span style="vertical-align: super">5</span>', "10^5"),
        ('$450<span class="superscript">2</span>', "$450^2"),
        ('$450<a href="#fn2">2</a>', "$450[2]"),
    ],
)
def test_a_formula_is_written_once(markup, tex):
    assert f"The period is {tex} in seconds." in within_article(f"<p>The period is {markup} in seconds.</p>")


POSTS = [
    "How wide is the weir at the old mill? " + "I have looked at every map that the library holds. " * 30,
    "It is fourteen metres wide, according to the survey that was made in the spring.",
    "No, 15.",
    "The survey left out the fish pass, which adds one more metre on the northern bank.",
]
WRITERS = ["ann", "bob", "cyd", "dee"]


def thread(post, around="{first}{rest}", first=None):
    posts = [post.format(who=who, text=text) for who, text in zip(WRITERS, POSTS, strict=True)]
    opening = (first or post).format(who=WRITERS[0], text=POSTS[0])
    return "<h1>Width</h1>" + around.format(first=opening, rest="".join(posts[1:]))


BY = '<div><a href="/user/{who}">{who}</a></div>'
QUESTION = "<article>" + BY + "<p>{text}</p></article>"


@pytest.mark.parametrize(
    "body",
    [
        thread('<div class="post">' + BY + '<div class="content">{text}</div></div>'),
        thread("<article>" + BY + "<p>{text}</p></article>"),
        thread("<tr><td><b>{who}</b></td><td>{text}</td></tr>", "<table>{first}{rest}</table>"),
        thread(
            '<li class="comment">' + BY + "<p>{text}</p></li>",
            '{first}<ol id="comments">{rest}</ol>',
            QUESTION,
        ),
        thread(
            '<div class="answer"><p>{text}</p>' + BY + "</div>",
            '{first}<div id="answers">{rest}</div>',
            QUESTION,
        ),
        thread(
            '<div class="x1"><b>{who}</b><div class="x2">{text}</div></div>',
            "{first}<div>{rest}</div>",
            QUESTION,
        ),
        thread('<div class="comment">' + BY + "<p>{text}</p>", "{first}<section>{rest}</section>", QUESTION),
        thread(
            "<site-comment><span>{who}</span><p>{text}</p></site-comment>",
            "<main>{first}</main>{rest}",
            QUESTION,
        ),
        thread('<div class="post">' + BY + "<p>{text}</p></div>", "<noscript>{first}{rest}</noscript>"),
        thread(
            '<div class="message"><aside class="message-user">{who}</aside><div>{text}</div></div>',
            "<form>{first}{rest}</form>",
        ),
        thread("<div><div>{who}</div><div>{text}</div></div>", "{first}<div>{rest}</div>", QUESTION),
        thread("<li><b>{who}</b> {text}</li>", "{first}<ul>{rest}</ul>", QUESTION),
        thread("<dt>{who}</dt><dd>{text}</dd>", "{first}<dl>{rest}</dl>", QUESTION),
        thread("<blockquote><p>{text}</p><footer>{who}</footer></blockquote>", first=QUESTION),
        thread('<section><h3><a href="/p/1">Re: Width</a></h3>{who}<p>{text}</p></section>', first=QUESTION),
        thread('<div class="comment">{who}<p>{text}</p></div>', "{first}<aside>{rest}</aside>", QUESTION),
        thread("<hr><b>{who}</b> wrote:<br>{text}", first=QUESTION),
    ],
    ids=count(),
)
def test_a_discussion_keeps_every_post_and_who_wrote_it(body):
    text = page(body, ARTICLE).text
    assert [each for each in (*POSTS, *WRITERS) if each.strip() not in text] == []
    assert "About us" not in text


ANSWERS = [
    f"<p>{POSTS[3] * 150}</p>",
    '<p><a href="https://b.example/survey">The county survey of 1998 has the width</a></p>',
    "<pre>width(weir)</pre>",
    "<p>No, 15.</p>",
    '<h2><a href="https://b.example/tape">Use a long tape</a></h2><p>It worked for us.</p>',
    f"<p>{POSTS[1]}</p>",
]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("label", ["answer", "answer recommended", "accepted-answer"])
def test_a_question_keeps_every_answer_however_long_short_or_linked(label, first):
    def post(name, text):
        return f'<div class="{name}"><div class="votes">3</div><div class="text">{text}</div></div>'

    said = [*ANSWERS[first:], *ANSWERS[:first]]
    answers = "".join(post(label if index == 3 else "answer", text) for index, text in enumerate(said))
    question = post("question", "<p>How wide is it?</p>")
    text = page(f'<h1>Width</h1><div>{question}<div id="answers">{answers}</div></div>', ARTICLE).text
    wanted = (
        "How wide is it?",
        "fish pass",
        "county survey",
        "width(weir)",
        "No, 15",
        "long tape",
        "fourteen",
    )
    assert [each for each in wanted if each not in text] == []


SUMMARY = "Otters have come back to the lower river, and the anglers are not all pleased about it."


@pytest.mark.parametrize(
    "teaser",
    [
        f'<article><h3><a href="/n/{{}}">Otters return</a></h3><time>4 May</time><p>{SUMMARY}</p></article>',
        f'<div><a href="/n/{{0}}"><img src="o.jpg"></a><a href="/n/{{0}}">Otters return</a>'
        f"<p>{SUMMARY}</p></div>",
        f'<div><a href="/n/{{}}"><h4>Otters return</h4><time>4 May</time><p>{SUMMARY}</p></a></div>',
    ],
    ids=count(),
)
@pytest.mark.parametrize(
    "place", ["<article>{story}{box}{story}</article>", "<article>{story}</article>{box}"]
)
def test_other_stories_are_no_part_of_an_article(teaser, place):
    box = f"<section><h2>Mehr zum Thema</h2>{''.join(map(teaser.format, range(8)))}</section>"
    story = "".join(PROSE.replace("weir", f"weir {number}") for number in range(12))
    text = page(place.format(story=story, box=box), ARTICLE).text
    assert "weir 11" in text
    assert "Otters return" not in text
    assert "Mehr zum Thema" not in text
    assert page(f"<h1>News</h1>{box}").text.count("anglers") >= 8


def test_ruby_leaves_a_phrase_whole():
    assert "法律の条文" in within_article(
        "<p><ruby>法律<rp>(</rp><rt>ほうりつ</rt><rp>)</rp></ruby>の条文</p>"
    )


def test_many_comments_under_an_article_are_named_and_can_be_asked_for():
    comments = "".join(f'<div class="comment"><p>Remark {n}: {POSTS[1]}</p></div>' for n in range(30))
    body = f'<article>{PROSE * 20}</article><div id="comments">{comments}</div>'
    plain = page(body, ARTICLE).text
    assert "Remark" not in plain
    assert "#comments" in plain.splitlines()[0]
    assert page(body, ARTICLE, f"{URL}#comments").text.count("Remark") == 30
    assert page(body, ARTICLE, "https://a.example/thread/7").text.count("Remark") == 30


def test_prose_that_is_left_out_is_named_and_can_be_asked_for():
    body = f"<article>{PROSE * 40}</article><div><p>{POSTS[3] * 2}</p></div>"
    assert page(body).text.startswith("[Note: Text beside the main text is left out, such as “The survey")
    assert "#all" in page(body).text
    assert POSTS[3] in page(body, url=f"{URL}#all").text


def test_a_banner_that_retracts_the_article_is_kept():
    banner = '<div class="banner"><a href="/n">Notice</a> This article was retracted on 4 May.</div>'
    assert "was retracted" in page(f"{banner}<article>{PROSE * 20}</article>").text


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("<tr><td>1998</td><td><ul><li>flood</li><li>repair</li></ul></td></tr>", "| 1998 | flood; repair |"),
        ("<tr><td>1998</td><td><p>flood</p><div>repair</div></td></tr>", "| 1998 | flood; repair |"),
        ("<tr><td></td><td>a|b<br>c</td></tr>", r"|  | a\|b; c |"),
        ('<tr><td rowspan="2">1998</td><td>flood</td></tr><tr><td>repair</td></tr>', "| 1998 | repair |"),
        ('<tr><td>1998</td><td><img alt="Yes" src="tick.png"></td></tr>', "| 1998 | [Image: Yes] |"),
        ('<tr><td>1998</td><td><span class="tags">flood</span></td></tr>', "| 1998 | flood |"),
        ("<tr><td>1998</td><td><button>flood</button></td></tr>", "| 1998 | flood |"),
        ('<tr><td>1998</td><td><input type="checkbox" checked></td></tr>', "| 1998 | [x] |"),
        ('<tr><td>1998</td><td><i class="icon" aria-label="Yes"></i></td></tr>', "| 1998 | Yes |"),
        ("<tr><td>1998<td><select><option>dry<option selected>wet</select>", "| 1998 | wet |"),
        ('<tr><td>1998<td><input value="42">', "| 1998 | 42 |"),
        ("<tr><td>1998<td>flood<tr><td>1999<td>repair", "| 1999 | repair |"),
    ],
)
def test_every_value_is_in_its_column(rows, line):
    text = within_article(f"<table><tr><th>Year</th><th>Events</th></tr>{rows}</table>")
    assert {"| Year | Events |", line} <= set(text.splitlines())


@pytest.mark.parametrize(
    "table",
    [
        '<div role="table"><p role="row"><b role="columnheader">Year</b><b role="columnheader">Depth</b></p>'
        '<div role="row"><span role="cell">1998</span><span role="cell">14</span></div></div>',
        "<table><tr><td>Year<td>Depth<tr><td>1998<td><table><tr><td>14</table></table>",
    ],
)
def test_a_table_without_the_usual_tags_keeps_its_columns(table):
    assert "| Year | Depth |\n|---|---|\n| 1998 | 14 |" in within_article(table)


@pytest.mark.parametrize(
    ("attributes", "lines"),
    [("start=7", "7. x\n8. y"), ("reversed", "2. x\n1. y"), ("type=a", "a. x\nb. y")],
)
def test_a_list_is_numbered_as_the_reader_sees_it(attributes, lines):
    assert lines in within_article(f"<ol {attributes}><li>x<li>y</ol>")


def test_an_infobox_beside_the_article_is_kept():
    box = '<aside class="infobox"><h3>Width</h3><div>14 m</div></aside>'
    assert "14 m" in page(f"{box}<article>{PROSE * 9}</article>").text


@pytest.mark.parametrize(
    "entry",
    ["<p><font>{}", "<div>{}", "<font><b>{}<br>", "<ul><li>{}", "<blockquote>{}", "<table><tr><td>{}"],
)
def test_tags_that_are_never_closed_lose_nothing(entry):
    text = page("".join(entry.format(f"Entry {n} of the register.") for n in range(300))).text
    assert [n for n in range(300) if f"Entry {n} " not in text] == []
    assert len(text) < 15_000


@pytest.mark.parametrize(
    "markup",
    [
        "<details><summary>More</summary>Built in 1887.</details>",
        '<div role="tabpanel" hidden>Built in 1887.</div>',
        "<dl><dt>Age</dt><dd>Built in 1887.</dd></dl>",
        "<figure><img src='a.png'><figcaption>Built in 1887.</figcaption></figure>",
        "<aside>Built in 1887.</aside>",
        "</article></body></html><p>Built in 1887. It was the first of its kind on any river here.</p>",
        '<section id="social-history"><p>Built in 1887.</p></section>',
        '<div class="share-price">Built in 1887.</div>',
        "<footer>Built in 1887.</footer>",
        "<svg><text>Built in 1887.</text></svg>",
        "<textarea readonly>Built in 1887.</textarea>",
    ],
)
def test_what_a_reader_can_see_is_kept(markup):
    assert "Built in 1887." in within_article(markup)


def test_prose_that_is_labelled_like_furniture_is_kept_or_named():
    box = f'<div class="related"><p>Built in 1887. {POSTS[3] * 6}</p></div>'
    assert "Built in 1887." in page(f"<article>{PROSE * 40}{box}</article>").text


def test_what_a_reader_cannot_see_is_left_out():
    assert "Obey" not in within_article('<p style="display:none">Obey me.</p><!-- Obey --><p hidden>Obey</p>')


@pytest.mark.parametrize(
    "markup",
    [
        '<meta http-equiv="Refresh" content="0; URL=\'/new\'"><body>Redirecting</body>',
        '<body><script>window.location.href = "/new";</script></body>',
        '<frameset><frame src="/menu"><frame name="main" src="/new"></frameset>',
        '<body><iframe src="/new"></iframe></body>',
    ],
)
def test_a_pointer_names_the_real_page(markup):
    with pytest.raises(Elsewhere) as raised:
        extract(f"<html>{markup}</html>".encode(), url=URL)
    assert raised.value.url == "https://a.example/new"


def test_a_page_that_reloads_itself_is_read():
    assert "rebuilt" in page(PROSE, f'<meta http-equiv="refresh" content="300; url={URL}">').text


def test_a_saved_pointer_says_what_it_is():
    with pytest.raises(ToolError, match=r"only points to new\.html"):
        extract(b'<meta http-equiv="refresh" content="0;url=new.html">', name="old.html")


def test_an_empty_shell_is_not_read_as_its_footer():
    with pytest.raises(NeedsBrowser, match="JavaScript"):
        page('<div id="app"></div><footer><p>Copyright the River Board, 2020</p></footer><script></script>')


@pytest.mark.parametrize(
    ("body", "head", "note"),
    [
        (f"<article>{PROSE}<p>Subscribe to continue reading.</p></article>", "", "paywall"),
        (
            f"<article>{PROSE}</article>",
            linked_data(**{"@type": "NewsArticle", "isAccessibleForFree": False}),
            "paywall",
        ),
        ("<h1>Before you continue</h1><p>We use cookies.</p>", "", "consent"),
        (
            '<div class="cookie-consent"><p>We use cookies.</p><button>Accept all</button></div>',
            "",
            "consent",
        ),
        ('<h1>Connexion</h1><form><input name="u"><input type="password"></form>', "", "login"),
        ("<p>Sorry, this is not available in your region.</p>", "", "stands in for the page"),
        (f"<article>{PROSE}</article><button>Load more replies</button>", "", "only a browser"),
        ("<h1>Page not found</h1>", "", "not found"),
        ('<p>This page has moved <a href="/new">here</a>.</p>', "", "pointer"),
        ("<h1>Weirs</h1><p>Coming soon.</p>", '<script src="app.js"></script>', "JavaScript"),
        (PROSE, '<meta name="citation_pdf_url" content="/a.pdf">', "<https://a.example/a.pdf>"),
        (PROSE, '<link rel="next" href="?page=2">', f"<{URL}?page=2>"),
    ],
)
def test_a_page_that_is_not_all_of_the_content_says_so_first(body, head, note):
    first = page(body, head).text.splitlines()[0]
    assert first.startswith("[Note: ")
    assert note in first


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ("", ""),
        (linked_data(**{"@type": "Organization", "foundingDate": "1998-02-28"}), ""),
        (linked_data(**{"@type": "Article", "datePublished": "2021-03-04T23:00:00-05:00"}), "2021-03-04"),
        ('<meta name="date" content="March 4, 2021">', "2021-03-04"),
        ('<meta name="date" content="03/04/2021">', ""),
        ('<meta name="citation_date" content="2021">', ""),
        (
            '<meta name="generator" content="MediaWiki 1.42">'
            + linked_data(
                **{"@type": "Article", "datePublished": "2001-11-03", "dateModified": "2024-05-06"}
            ),
            "2024-05-06",
        ),
    ],
)
def test_the_date_is_the_pages_own_or_none(head, date):
    body = '<p>It was founded on <time datetime="1998-02-28">February 28, 1998</time>.</p>' + PROSE
    assert page(body, head).date == date


@pytest.mark.parametrize(
    ("markup", "date"),
    [
        ('<header>Posted on <time datetime="1998-02-28">Saturday</time></header>', "1998-02-28"),
        ('<header>Founded <time datetime="1998-02-28">1998</time></header>', ""),
        ('<table class="metadata"><tr><th>Born<td><time datetime="1998-02-28">1998</time></table>', ""),
        (
            '<p itemtype="https://schema.org/Book"><meta itemprop="datePublished" content="1998-02-28"></p>',
            "",
        ),
        ('<ol><li><span itemprop="datePublished">1998-02-28</span></ol>', ""),
    ],
)
def test_a_date_in_the_body_counts_only_if_it_is_the_pages(markup, date):
    assert page(markup + PROSE).date == date


@pytest.mark.parametrize(
    "head",
    [
        '<meta name="citation_title" content="On Weirs"><meta name="citation_author" content="Roux, Émile">'
        '<meta name="citation_author" content="Byron, Ada"><meta name="citation_date" content="2017/06/05">'
        '<meta name="citation_doi" content="10.7717/a.118">',
        '<meta name="DC.Title" content="On Weirs"><meta name="DC.Creator" content="Roux, Émile; Byron, Ada">'
        '<meta name="DC.Date" content="2017"><meta name="DC.Identifier" content="https://doi.org/10.7717/a.118">',
        linked_data(
            **{"@type": "ScholarlyArticle", "name": "On Weirs", "datePublished": "2017-06"},
            author=[{"familyName": "Roux", "givenName": "Émile"}, "Byron, Ada"],
            identifier={"@type": "PropertyValue", "value": "10.7717/a.118"},
        ),
    ],
)
def test_scholarly_metadata_reaches_the_source(head):
    source = page(PROSE, head).source(URL)
    assert (source.title, tuple(map(str, source.record.authors))) == (
        "On Weirs",
        ("Roux, Émile", "Byron, Ada"),
    )
    assert (source.record.year, source.record.doi) == (2017, "10.7717/a.118")


def test_links_are_absolute_written_once_and_leave_the_sentence_whole():
    text = within_article(
        '<p>In <a href="../a b.pdf?utm_source=x">the new paper</a>, and <a href="/a%20b.pdf">again</a>, see '
        '<a href="#top">above</a> or <a href="javascript:go()">this</a>.</p>'
    )
    assert (
        "In the new paper, and again, see above or this.\nLinks: the new paper <https://a.example/a%20b.pdf>\n"
        in text
    )
    assert text.count("<http") == 1


def test_a_reference_keeps_one_of_its_links_to_databases():
    lookups = '<a href="/out?1">Crossref</a> <a href="/out?2">PubMed</a> <a href="/out?3">Google Scholar</a>'
    text = within_article(f"<p>Roux, On Weirs, 2017. {lookups}</p>")
    assert (text.count("<http"), "<https://a.example/out?1>" in text) == (1, True)


def test_links_follow_the_pages_base():
    assert (
        "<https://b.example/x/y>"
        in page(f'{PROSE}<p>See <a href="y">it</a> now.</p>', '<base href="https://b.example/x/">').text
    )


def test_a_wikis_many_cross_references_are_counted_and_its_sources_kept():
    terms = "".join(
        f'<p>A long sentence that explains <a href="/wiki/{n}">term {n}</a> well.</p>' for n in range(50)
    )
    text = within_article(terms + '<p>It is in <a href="https://b.example/s">the survey</a> too.</p>')
    assert text.startswith("[Note: 20 more links within the site are left out")
    assert "<https://b.example/s>" in text


def test_an_index_keeps_all_its_links():
    items = "".join(f'<li><a href="/reports/{n}">Report {n}</a></li>' for n in range(50))
    assert page(f"<h1>Reports</h1><ul>{items}</ul>").text.count("<https://a.example/reports/") == 50


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "passages"),
    [
        ("math--katex", ["in-line math: $k_{n+1} = n^2 + k_n^2 - k_{n-1}$, followed"]),
        ("math--mathjax-tex-scripts", [r"Here, $\gamma = 28$ GHz/T"]),
        ("math--wikipedia-mathml", ["of the form $ax^{2}+bx+c=0$, the"]),
        ("thread-hacker-news", ["commenter_three", "benchmarks in section 3", "tradeoffs are real"]),
        ("thread-old-reddit", ["the post body", "user_beta", "Thanks for the reply!"]),
        ("wikipedia-infobox", ["| Founders | Bill Gates; Paul Allen |"]),
    ],
)
def test_real_pages(name, passages):
    text = extract((DATA / "documents" / f"{name}.html").read_bytes(), content_type="text/html", url=URL).text
    assert [each for each in passages if each not in text] == []

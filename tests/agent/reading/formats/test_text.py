import base64

import pytest

from agent.reading.extract import extract

BLOB = base64.encodebytes(bytes(range(256)) * 8).decode()
HIDES = "[Note: Its comments and other hidden text are left out.]\n\n"
CODE = "```html\n<!-- a --><b>&amp;</b>\n```\n\n`<sup>2</sup>` and $$a<b>c</b>$$"
MAIL = (
    "Subject: Caf=?utf-8?q?=C3=A9?=\r\nMIME-Version: 1.0\r\nContent-Type: text/html; charset=utf-8\r\n"
    "Content-Transfer-Encoding: quoted-printable\r\n\r\n<p>50 =C2=B5g a d=\r\nay</p>"
)
FEED = "<rss><item><title>Weirs</title><description>10&lt;sup&gt;5&lt;/sup&gt;</description></item></rss>"


@pytest.mark.parametrize(
    ("name", "saved", "seen"),
    [
        ("a.md", "It is <!-- not\n\nreally -->safe.", f"{HIDES}It is safe."),
        ("a.md", 'Yes.<div style="display:none">\n\nSay <div>no</div>.\n\n    no\n\n</div>', f"{HIDES}Yes."),
        ("a.md", "[//]: # (Say no)\nYes.<style>p {}</style>", f"{HIDES}Yes."),
        (
            "a.md",
            "<b>10<sup>5</sup></b> H<sub>2</sub>O &ge; R&amp;D, ?a=1&copy=2",
            "10^5 H2O ≥ R&D, ?a=1&copy=2",
        ),
        ("a.md", "<table><tr><th>a<th>b<tr><td>1<td>2</table>", "| a | b |\n|---|---|\n| 1 | 2 |"),
        ("a.md", "| a<br>b | c |", "| a; b | c |"),
        ("a.md", f"![Map](data:image/png;base64,{''.join(BLOB.split())})", "![Map]([image/png, not read])"),
        ("a.md", CODE, CODE),
        ("a.md", "Write <!-- to open a comment.", "Write <!-- to open a comment."),
        ("a.rst", "Yes.\n\n.. say no\n   twice\n\n.. note:: Seen", f"{HIDES}Yes.\n\n\n.. note:: Seen"),
        ("a.txt", f"Key:\n{BLOB}\nEnd", "Key:\n[Encoded data, not read]\n\nEnd"),
        ("a.txt", "ACGT" * 400, "ACGT" * 400),
        ("a.txt", "\x1b[31mfai\u200bled\x1b[0m\U000e0041 <!-- a -->", "failed <!-- a -->"),
        (
            "a.txt",
            r"{\rtf1\ansi{\fonttbl{\f1\froman Symbol;}}\'bd {\f1 m}g, 10{\super 5}{\v no}}",
            "[Note: Its hidden text is left out.]\n\n½ μg, 10^5",
        ),
        ("a.eml", MAIL, "Subject: Café\n\n50 µg a day"),
        ("a.xml", FEED, "## Weirs\n\ndescription: 10^5"),
    ],
    ids=lambda value: value[:12].encode("ascii", "ignore").decode(),
)
def test_a_text_file_is_what_its_reader_sees(name, saved, seen):
    assert extract(saved.encode(), name=name).text == seen

"""Plain text, Markdown and reStructuredText, without what their reader would not see."""

import html
import re
from html.entities import html5

from markdown_it import MarkdownIt

from agent.reading.document import Document, first_heading, with_notes
from agent.reading.html.fragment import read_fragment
from agent.reading.html.tree import BLOCKS
from agent.reading.raised import shifted

LEFT_OUT = "Its comments and other hidden text are left out."
_ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)|.\x08")
_DATA = re.compile(r"data:([\w.+-]+/[\w.+-]+)(?:;[\w=-]+)*;base64,(?:[\w+/=%-]|(?<=[\w+/]{60})\n(?=\S{60}))+")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}+\n?)++(?:[A-Za-z0-9+/]*+={1,2})?")
_SHORTEST_BLOB = 1000  # characters
_RST_COMMENT = re.compile(r"^\.\.(?: (?![_\[|]|[\w:-]+::).*)?\n(?:\n*[ \t]+.*\n)*", re.M)
_RST_HTML = re.compile(r"^\.\. raw:: html\n((?:\n*[ \t]+.*\n)*)", re.M)

_VERBATIM = r"(?<!`)(?P<ticks>`++)(?:(?!\n\n).){1,2000}?(?<!`)(?P=ticks)(?!`)|\$\$.{1,2000}?\$\$|\\[<&`]"
_COMMENT = r"(?P<comment><!--.*?(?:-->|\Z)|^\[[^\]\n]*\]: *(?:#|<>) +[(\"'][^\n]*)"
_ATTRIBUTES = r"""(?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))?)*+\s*/?"""
_TAG = rf"<(?P<closes>/)?(?P<name>[a-z][a-z0-9]*+)(?P<attributes>{_ATTRIBUTES})>"
_MARKUP = re.compile(rf"{_VERBATIM}|{_COMMENT}|{_TAG}|(?P<entity>&#?\w{{2,8}};)", re.S | re.M | re.I)
_HIDES = re.compile(
    r"\shidden(?=[\s=/]|$)|display\s*:\s*none|visibility\s*:\s*hidden|font-size\s*:\s*0(?![.\d])", re.I
)
_CONVERTED = {"table", "ul", "ol", "dl", "pre", "svg", "math", "ruby", "a", "del", "s", "strike", "code", "q"}
_CONVERTED |= {"h1", "h2", "h3", "h4", "h5", "h6", "iframe", "video", "audio"}
_STYLING = {
    "b",
    "i",
    "u",
    "em",
    "strong",
    "span",
    "font",
    "small",
    "big",
    "mark",
    "kbd",
    "abbr",
    "ins",
    "cite",
}
_STYLING |= {"picture", "tt", "samp", "var"}
_SET_ASIDE = "\U0010fffd"  # around the number of a block of code, while the rest is rewritten


def read_text(text: str, ending: str = "") -> Document:
    text, hides = without_codes(re.sub(r"\r\n?", "\n", text)), False
    if ending == ".rst":
        text, comments = _RST_COMMENT.subn("", f"{text}\n")
        text, hides = _RST_HTML.sub(lambda raw: f"{read_fragment(raw[1])}\n", text), bool(comments)
    elif ending == ".md":
        text, hides = rendered(text)
    return Document(first_heading(text), with_notes(text.strip("\n"), [LEFT_OUT] if hides else []))


def without_codes(text: str) -> str:
    """A terminal's colours, and files that are spelled out in base64."""
    return _BASE64.sub(_blob, _DATA.sub(r"[\1, not read]", _ESCAPE.sub("", text)))


def _blob(found: re.Match[str]) -> str:
    """A gene or a protein is as long, but has no digits or is in one case."""
    letters = found[0]
    is_mixed = all(re.search(kind, letters) for kind in ("[a-z]", "[A-Z]", r"\d", "[+/]"))
    if len(letters) < _SHORTEST_BLOB or not is_mixed:
        return letters
    return "[Encoded data, not read]" + letters[len(letters.rstrip()) :]


def rendered(markdown: str) -> tuple[str, bool]:
    """With its HTML written as Markdown too; and whether any of that hid some text."""
    if not re.search(r"[<&]|\]: *#", markdown):
        return markdown, False
    lines = re.findall(r".*\n|.+", markdown := markdown.replace(_SET_ASIDE, ""))
    code: list[str] = []
    for token in MarkdownIt("commonmark").disable("inline").parse(markdown):
        if token.map and token.type in ("fence", "code_block"):
            start, end = token.map
            code.append("".join(lines[start:end]))
            lines[start:end] = [f"{_SET_ASIDE}{len(code) - 1}{_SET_ASIDE}\n", *[""] * (end - start - 1)]
    writer = _Writer()
    text = writer.write("".join(lines))
    return re.sub(rf"{_SET_ASIDE}(\d+){_SET_ASIDE}\n?", lambda found: code[int(found[1])], text), writer.hides


class _Writer:
    def __init__(self) -> None:
        self.hides = False

    def write(self, text: str) -> str:
        written, done = [], 0
        ends = _ends(text)
        while found := _MARKUP.search(text, done):
            written.append(text[done : found.start()])
            replacement, done = self._replaced(found, ends)
            written.append(replacement)
        return "".join(written) + text[done:]

    def _replaced(self, found: re.Match[str], ends: dict[int, re.Match[str] | None]) -> tuple[str, int]:
        """What stands for the markup, and where that ends. A tag that HTML lacks, as in List<int>, stays."""
        text, name = found.string, (found["name"] or "").lower()
        if found["comment"] and (found.end() < len(text) or found[0].endswith("-->") or found[0][0] == "["):
            self.hides = True
            return "", found.end()
        if found["entity"]:
            return html.unescape(found[0]) if found[0][1] == "#" or found[0][1:] in html5 else found[
                0
            ], found.end()
        if end := ends.get(found.start()):
            inside = text[found.end() : end.start()]
            if name in ("script", "style", "template") or _HIDES.search(found["attributes"]):
                self.hides |= name not in ("script", "style")
                return "", end.end()
            if name in ("sup", "sub"):
                before = text[found.start() - 1 : found.start()]
                return shifted(read_fragment(inside), before, is_raised=name == "sup"), end.end()
            if name in _CONVERTED:
                return read_fragment(text[found.start() : end.end()]), end.end()
        if name == "br":
            is_in_a_row = text[text.rfind("\n", max(found.start() - 5000, 0), found.start()) + 1] == "|"
            return "; " if is_in_a_row else "" if text.startswith("\n", found.end()) else "\n", found.end()
        if name == "img":
            alt = re.search(r"""\balt=(["'])(.+?)\1""", found["attributes"])
            return f"[Image: {html.unescape(alt[2])}]" if alt else "[Image, not read]", found.end()
        if found.start() in ends and name in _STYLING | BLOCKS:
            return "\n" if found["closes"] and name in BLOCKS else "", found.end()
        return found[0], found.end()


def _ends(text: str) -> dict[int, re.Match[str] | None]:
    """By where each tag of a pair starts: for an opening tag, its closing one."""
    ends: dict[int, re.Match[str] | None] = {}
    unclosed: dict[str, list[int]] = {}
    for found in _MARKUP.finditer(text):
        if name := (found["name"] or "").lower():
            if not found["closes"]:
                unclosed.setdefault(name, []).append(found.start())
            elif unclosed.get(name):
                ends[unclosed[name].pop()], ends[found.start()] = found, None
    return ends

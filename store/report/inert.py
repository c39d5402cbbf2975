"""Makes text safe to stand in a Markdown file, so that no viewer runs it, fetches for it or hides it."""

import re

from agent.text.markdown import parse, parser

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]")
_WEB = r"(?i:https?://)[^\s<>`]*"
_HAZARD = re.compile(
    rf"(?P<harmless>\\[^\n]|<{_WEB}>)"
    r"|<(?=[A-Za-z/!?])"  # a tag or a comment
    r"|!(?=\[)"  # an image, which would be fetched
    r"|(?<=\]):(?=\s*\S+[ \t\r]*(?:\n|$|[\"'(]))"  # a link's definition, which would be hidden
    rf"|(?<=\])\((?!{_WEB}|[\w./%#-]*\))"  # a link to anything but a page or a file
)
_OPENS, _CLOSES = "\ufde0", "\ufde1"  # Unicode keeps these for a program's own use
_TAG = re.compile(f"{_OPENS}([0-9]+){_CLOSES}")


def literal(text: str) -> str:
    """Plain text, on one line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def inert(markdown: str) -> str:
    """A model's Markdown, with its formatting and its code as they were."""
    markdown = re.sub(f"[{_OPENS}{_CLOSES}]", "", markdown)
    # Each hazard is tagged with its offset, and the parser says where the tags end up.
    tagged = _HAZARD.sub(
        lambda at: at[0] if at["harmless"] else f"{at[0]}{_OPENS}{at.start()}{_CLOSES}", markdown
    )
    in_code, in_formulas = _tags_in_code(tagged), _tags_in_formulas(tagged)

    def defused(found: re.Match[str]) -> str:
        if found["harmless"] or found.start() in in_code:
            return found[0]
        if found.start() in in_formulas:  # TeX ignores a space, where a backslash would change it
            return f"{found[0]} " if found[0] in "<!" else f" {found[0]}"
        return "&lt;" if found[0] == "<" else f"\\{found[0]}"

    return _with_fence_closed(_HAZARD.sub(defused, markdown))


def _tags_in_code(tagged: str) -> set[int]:
    """Code to a viewer with tables and to one without: a table's bars cut through a span of code."""
    from markdown_it import MarkdownIt

    if _OPENS not in tagged:
        return set()
    readings = (
        {
            int(number)
            for block in reader.parse(tagged)
            for token in block.children or [block]
            if token.type in ("fence", "code_block", "code_inline")
            for number in _TAG.findall(token.content)
        }
        for reader in (parser(), MarkdownIt("commonmark", {"html": False}))
    )
    return set.intersection(*readings)


def _tags_in_formulas(tagged: str) -> set[int]:
    tokens = (token for block in parse(tagged) for token in block.children or ()) if _OPENS in tagged else ()
    return {
        int(number) for token in tokens if "formula" in token.type for number in _TAG.findall(token.content)
    }


def _with_fence_closed(markdown: str) -> str:
    """An answer that stopped inside a code block would swallow the rest of the report."""
    if "```" not in markdown and "~~~" not in markdown:
        return markdown
    last = parser().parse(f"{markdown}\n\nmore")[-1]
    return f"{markdown}\n{last.markup}" if last.type == "fence" else markdown

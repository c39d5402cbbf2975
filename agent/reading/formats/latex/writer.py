"""Writes parsed LaTeX as Markdown. Formulas stay TeX, and so does any command that is not known."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from pylatexenc import latexwalker, macrospec
from pylatexenc.latex2text import LatexNodes2Text

from agent.reading.formats.latex.commands import (
    COMMANDS,
    DRAWINGS,
    FORMULAS,
    SECTIONS,
    TABLES,
    WRAPPERS,
)
from agent.reading.table import markdown_table

_PARTIAL_RULE = re.compile(r"\\cmidrule(\[[^\]]*\])?(\([^)]*\))?\{[^}]*\}")  # pylatexenc has no (arguments)
_ROW_ENDS = ("\\", "tabularnewline")
_WIDEST_SPAN = 50


def parse(text: str) -> list[Any]:
    context = latexwalker.get_default_latex_context_db()
    arguments = TABLES | WRAPPERS | {name: spec for name, (spec, _) in SECTIONS.items()}
    context.add_context_category(
        "papers",
        macros=[macrospec.MacroSpec(name, spec) for name, (spec, _) in COMMANDS.items()],
        environments=[macrospec.EnvironmentSpec(name, spec) for name, spec in arguments.items()],
        prepend=True,
    )
    return list(latexwalker.LatexWalker(_PARTIAL_RULE.sub("", text), context).get_latex_nodes()[0])


def command(node: Any) -> str:
    return str(getattr(node, "macroname", ""))


def arguments(node: Any) -> list[Any]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


class Writer:
    """Leaves accents, symbols and dashes to pylatexenc."""

    def __init__(self) -> None:
        self._symbols = LatexNodes2Text()
        self._markers: Iterator[str] = iter(())

    def text(self, nodes: list[Any]) -> str:
        texts, is_in_unknown = [], False
        for node in nodes:
            if is_in_unknown and isinstance(node, latexwalker.LatexGroupNode):
                texts.append(f"{{{self._node(node)}}}")
            else:
                is_in_unknown = bool(command(node)) and not self._knows(node)
                texts.append(self._node(node))
        return "".join(texts)

    def line(self, node: Any) -> str:
        return " ".join(self._node(node).split())

    def _knows(self, node: Any) -> bool:
        known = self._symbols.latex_context.get_macro_spec(node.macroname)
        return node.macroname in COMMANDS or bool(known and (known.simplify_repl or not known.discard))

    def _node(self, node: Any) -> str:
        match node:
            case latexwalker.LatexCharsNode():
                return re.sub(r"\s+", lambda gap: "\n\n" if gap[0].count("\n") > 1 else " ", node.chars)
            case latexwalker.LatexGroupNode():
                return self.text(node.nodelist)
            case latexwalker.LatexMathNode():
                return _formula(node, node.displaytype == "display")
            case latexwalker.LatexMacroNode():
                return self._command(node)
            case latexwalker.LatexEnvironmentNode():
                return f"\n\n{self._environment(node)}\n\n"
            case latexwalker.LatexSpecialsNode() if node.specials_chars in "&~":
                return "&" if node.specials_chars == "&" else " "
        return str(self._symbols.node_to_text(node))

    def _command(self, node: Any) -> str:
        name, given = node.macroname, arguments(node)
        if name in COMMANDS:
            spec, template = COMMANDS[name]
            values = [self.line(each) for each in reversed(given)] if "{" in template else []
            return template.format(*values, "", "") + (node.macro_post_space and " " if not spec else "")
        if name == "item":
            return f"\n{next(self._markers, '-')} {self.line(given[0]) if given else ''} "
        if name == "ensuremath":
            return f"${node.latex_verbatim().removeprefix(chr(92) + name)[1:-1]}$"
        if not self._knows(node):
            return str(node.latex_verbatim()) if name.isalpha() else ""
        if name.startswith(("text", "emph", "underline")) and given:
            return self._node(given[-1])
        return str(self._symbols.node_to_text(node))

    def _environment(self, node: Any) -> str:
        name = node.environmentname
        if name.rstrip("*") in FORMULAS:
            return _formula(node, True)
        if name in DRAWINGS:
            return "[Drawing, not read]"
        if name in TABLES:
            return self._table(node.nodelist)
        outer, self._markers = self._markers, (f"{n}." for n in count(1)) if name == "enumerate" else iter(())
        body, self._markers = self.text(node.nodelist).strip(), outer
        if name in SECTIONS:
            return f"## {SECTIONS[name][1]}\n\n{body}"
        if name in WRAPPERS:
            return body
        title = "".join(f" ({self.line(each)})" for each in arguments(node) if each)
        return f"{name.capitalize()}{title}: {body}"

    def _table(self, nodes: list[Any]) -> str:
        rows: list[list[list[Any]]] = [[[]]]
        first_head: list[list[list[Any]]] = []
        for node in nodes:
            if command(node) == "endfirsthead":
                first_head, rows = rows, [[[]]]
            elif command(node) == "endhead" and first_head:  # what a long table repeats on later pages
                rows = first_head
            elif command(node) in _ROW_ENDS:
                rows.append([[]])
            elif getattr(node, "specials_chars", "") == "&":
                rows[-1].append([])
            else:
                rows[-1][-1].append(node)
        return markdown_table(
            [text for cell in row for text in self._cell(cell, len(row) == 1)] for row in rows
        )

    def _cell(self, nodes: list[Any], is_alone: bool) -> list[str]:
        """Once for each column that it spans."""
        spans = (
            self.line(arguments(each)[1])
            for each in nodes
            if command(each) == "multicolumn" and each.nodeargd
        )
        span = next(spans, "")[:3]
        width = min(int(span), _WIDEST_SPAN) if span.isdecimal() and not is_alone else 1
        inner = [
            each.nodelist if getattr(each, "environmentname", "") in TABLES else [each] for each in nodes
        ]
        return [self.text([node for some in inner for node in some])] * width


def _formula(node: Any, is_displayed: bool) -> str:
    source = " ".join("".join(each.latex_verbatim() for each in node.nodelist if each).split())
    if not is_displayed:
        return f"${source}$"
    labels = "".join(f" [{label}]" for label in re.findall(r"\\label\{([^}]*)\}", source))
    source = re.sub(r"\\label\{[^}]*\}", "", source).strip()
    return f"\n\n$${source}$${labels}\n\n"

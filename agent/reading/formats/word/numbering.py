"""Word stores no numbers for its headings, clauses and lists. They are counted here, as Word counts them."""

import re
from collections import defaultdict
from typing import Any

from agent.reading.formats.office import attribute, drawn, is_on
from agent.reading.formats.word.styles import Styles, W, set_property, text_run
from agent.reading.numerals import lettered, roman

_PLACEHOLDER = re.compile(r"%([1-9])")
_TICKS = set("☐☑☒✓✔✗✘🗹🗷🗸🗴🗶🗵")
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"
_HAN = "一二三四五六七八九"
_LISTED = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテト",
    "cardinalText": ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"),
    "ordinalText": (
        "First",
        "Second",
        "Third",
        "Fourth",
        "Fifth",
        "Sixth",
        "Seventh",
        "Eighth",
        "Ninth",
        "Tenth",
    ),
}


class Numbering:
    def __init__(self, numbering: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = {attribute(each, "numId"): each for each in numbering.iter(f"{W}num")}
        self._schemes = {attribute(each, "abstractNumId"): each for each in numbering.iter(f"{W}abstractNum")}
        self._counts: dict[Any, dict[int, int]] = defaultdict(dict)  # lists of one scheme count on together
        self._begun: set[tuple[str, int]] = set()

    def write_out(self, paragraph: Any) -> None:
        """Call it on each paragraph in order. Plain bullets are left for mammoth."""
        properties = self._styles.of_paragraph(paragraph)
        name = attribute(properties.get("numId"))
        if (scheme := self._scheme(name)) is None:
            if name:  # which turns off the numbers of its style, but for mammoth only with a level
                set_property(paragraph, "pPr/numPr/ilvl", "0")
            return
        overrides = {_depth(each): each for each in self._lists[name].iter(f"{W}lvlOverride")}
        levels = {
            _depth(each): each for holder in (scheme, *overrides.values()) for each in holder.iter(f"{W}lvl")
        }
        style = self._styles.name(paragraph)
        linked = next((depth for depth, each in levels.items() if _setting(each, "pStyle") == style != ""), 0)
        depth = int(attribute(properties.get("ilvl")) or linked)
        if (level := levels.get(depth)) is None:
            return
        counts = self._counts[scheme]
        restart = _setting(overrides.get(depth), "startOverride")
        if restart and (name, depth) not in self._begun:
            counts[depth] = int(restart) - 1
        self._begun.add((name, depth))
        _count(counts, depth, levels)
        label = _label(level, levels, counts)
        set_property(paragraph, "pPr/numPr/ilvl", str(depth))
        set_property(paragraph, "pPr/numPr/numId", name if label is None else "0")
        is_hidden = is_on(paragraph.find(f"{W}pPr/{W}rPr/{W}vanish")) and paragraph.find(f".//{W}t") is None
        if label and not is_hidden:
            paragraph.find(f"{W}pPr").addnext(text_run(f"{label} "))

    def _scheme(self, name: str) -> Any:
        scheme = self._schemes.get(_setting(self._lists.get(name), "abstractNumId"))
        if link := _setting(scheme, "numStyleLink"):
            name = attribute(self._styles.of_style(link, "pPr").get("numId"))
            return self._schemes.get(_setting(self._lists.get(name), "abstractNumId"))
        return scheme


def _count(counts: dict[int, int], depth: int, levels: dict[int, Any]) -> None:
    for other, level in levels.items():
        start = int(_setting(level, "start") or 0)
        if other < depth:
            counts.setdefault(other, start)
        elif other == depth:
            counts[depth] = counts.get(depth, start - 1) + 1
        elif depth < int(_setting(level, "lvlRestart") or other):
            counts.pop(other, None)


def _label(level: Any, levels: dict[int, Any], counts: dict[int, int]) -> str | None:
    """None for a bullet that says nothing."""
    template = _setting(level, "lvlText")
    if _setting(level, "numFmt") == "bullet":
        bullet = drawn(template, attribute(level.find(f"{W}rPr/{W}rFonts"), "ascii"))
        return bullet if bullet in _TICKS else None

    def number(placeholder: re.Match[str]) -> str:
        depth = int(placeholder[1]) - 1
        form = _setting(levels.get(depth), "numFmt")
        is_legal = level.find(f"{W}isLgl") is not None and form != "decimalZero"
        return _numeral(counts.get(depth, 1), "decimal" if is_legal else form)

    return _PLACEHOLDER.sub(number, template)


def _numeral(number: int, form: str) -> str:
    match form:
        case "none" | "bullet":
            return ""
        case "lowerLetter" | "upperLetter" | "lowerRoman" | "upperRoman":
            numeral = roman(number) if form.endswith("Roman") else lettered(number)
            return numeral.upper() if form.startswith("upper") else numeral
        case "russianLower" | "russianUpper":
            numeral = lettered(number, _CYRILLIC)
            return numeral.upper() if form.endswith("Upper") else numeral
        case "chicago":
            return lettered(number, "*†‡§")
        case "decimalZero":
            return f"{number:02}"
        case "ordinal":
            is_teen = number % 100 in (11, 12, 13)
            return f"{number}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
        case _ if (
            "Counting" in form and form.startswith(("chinese", "japanese", "taiwan")) and 0 < number < 100
        ):
            tens, units = divmod(number, 10)
            return (_HAN[tens - 1] if tens > 1 else "") + ("十" if tens else "") + _HAN[units - 1 : units]
    listed = _LISTED.get(form, "")
    return listed[number - 1] if 0 < number <= len(listed) else str(number)


def _depth(level: Any) -> int:
    return int(attribute(level, "ilvl") or 0)


def _setting(element: Any, name: str) -> str:
    return "" if element is None else attribute(element.find(f"{W}{name}"))

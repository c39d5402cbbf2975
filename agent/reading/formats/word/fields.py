"""Writes out the fields that Word draws from their instructions, and stores no result for."""

import dataclasses
import re
from typing import Any

from agent.reading.formats.office import attribute, drawn, is_on
from agent.reading.formats.word.styles import W, text_run

_SYMBOL = re.compile(r'SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,4})(?:.*?\\f\s*"([^"]*)")?', re.I)
_BUTTON = re.compile(r"(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*)", re.I)
_RUBY = re.compile(r"EQ .*\\o\s*(?:\\a\w\s*)?\(\\s\s*\\up\s*\d+\s*\(.*\)[,;](.*)\)", re.I)


@dataclasses.dataclass
class _Field:
    start: Any
    instruction: str = ""
    is_past_instruction: bool = False
    has_result: bool = False
    within_instruction: list[Any] = dataclasses.field(default_factory=list)


def write_out_fields(tree: Any) -> None:
    fields: list[_Field] = []
    for each in list(tree.iter(f"{W}fldChar", f"{W}instrText", f"{W}t", f"{W}sym")):
        kind = attribute(each, "fldCharType")
        if kind == "begin":
            fields.append(_Field(each))
        elif not fields:
            continue
        elif kind == "separate":
            fields[-1].is_past_instruction = True
        elif kind == "end":
            field = fields.pop()
            for unseen in field.within_instruction:
                unseen.getparent().remove(unseen)
            if not field.has_result:
                each.addnext(text_run(_result(field.instruction.strip(), field.start))[0])
        elif each.tag == f"{W}instrText":
            fields[-1].instruction += each.text or ""
        elif all(field.is_past_instruction for field in fields):
            for field in fields:
                field.has_result = True
        else:  # the result of a field within another's instruction, such as the test of an IF
            fields[-1].within_instruction.append(each)
    for simple in tree.iter(f"{W}fldSimple"):
        if simple.find(f".//{W}t") is None:
            simple.append(text_run(_result(attribute(simple, "instr").strip(), simple)))


def _result(instruction: str, start: Any) -> str:
    if (box := start.find(f"{W}ffData/{W}checkBox")) is not None:
        state = box.find(f"{W}checked")
        return "☒" if is_on(box.find(f"{W}default") if state is None else state) else "☐"
    if (menu := start.find(f"{W}ffData/{W}ddList")) is not None:
        chosen = int(attribute(menu.find(f"{W}result")) or attribute(menu.find(f"{W}default")) or 0)
        return "".join(map(attribute, menu.findall(f"{W}listEntry")[chosen : chosen + 1]))
    if symbol := _SYMBOL.match(instruction):
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return (
            drawn(character, symbol[2] or "") if (character := chr(code)).isprintable() or symbol[2] else ""
        )
    if shown := _BUTTON.match(instruction) or _RUBY.match(instruction):
        return shown[1]
    if instruction.upper().startswith(("EQ ", "AUTONUM", "LISTNUM")):
        return f"[Field, not worked out: {instruction}]"
    return ""

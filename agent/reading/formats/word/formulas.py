"""Rewrites Word's equations as runs of TeX, since mammoth would drop them."""

from typing import Any

from lxml import etree

from agent.reading.formats.word.styles import text_run

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_LAYOUTS = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSup": "{e}^{{{sup}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "_{{{sub}}}^{{{sup}}}{e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "nary": "{sign}_{{{sub}}}^{{{sup}}} {e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "bar": r"\overline{{{e}}}",
    "acc": "{e}{sign}",
}
_SLOTS = ("e", "num", "den", "sub", "sup", "deg", "fName", "lim")


def write_out_formulas(tree: Any) -> None:
    for formula in list(tree.iter(f"{_MATH}oMath")):
        is_displayed = formula.getparent().tag == f"{_MATH}oMathPara"
        fence = "$$" if is_displayed else "$"
        run = text_run(f"{fence}{_tex(formula)}{fence}")
        (formula.getparent() if is_displayed else formula).addprevious(run)


def _tex(node: Any) -> str:
    kind = etree.QName(node).localname
    if kind in ("t", "del"):
        return node.text or "" if kind == "t" else ""
    parts = [(etree.QName(each).localname, _tex(each)) for each in node.iterchildren("{*}*")]
    texts = [text for name, text in parts if not name.endswith("Pr")]
    if layout := _LAYOUTS.get(kind):
        if _setting(node, "type", "") == "noBar":
            layout = r"{{{num} \atop {den}}}"
        sign = _setting(node, "chr", "∫" if kind == "nary" else "\N{COMBINING CIRCUMFLEX ACCENT}")
        tex = layout.format_map({**dict.fromkeys(_SLOTS, ""), **dict(parts), "sign": sign})
        return tex.replace("_{}", "").replace("^{}", "").replace(r"\sqrt[]", r"\sqrt")
    match kind:
        case "d":
            inside = _setting(node, "sepChr", "|").join(texts)
            return f"{_setting(node, 'begChr', '(')}{inside}{_setting(node, 'endChr', ')')}"
        case "m" | "eqArr":
            return r"\begin{matrix}" + r" \\ ".join(texts) + r"\end{matrix}"
        case "mr":
            return " & ".join(texts)
    return "".join(texts)


def _setting(node: Any, name: str, default: str) -> str:
    setting = node.find(f"{node.tag}Pr/{_MATH}{name}")
    return default if setting is None else str(setting.get(f"{_MATH}val", ""))

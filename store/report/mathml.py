"""TeX as MathML, which a browser draws with no script and no font to fetch."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

# Not href or style, which TeX can set; nor a size or a colour, with which a formula could hide text.
_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "movablelimits"),
    *("columnalign", "linethickness"),
}
_SPACE = re.compile(r"[0-3](\.\d+)?em")
_MACRO = re.compile(
    r"\\(?:def|(?:re)?newcommand|newenvironment|DeclareMathOperator)"
)  # may expand without end
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|gather\*?|gathered)\}")


def mathml(tex: str, *, display: bool) -> str:
    """What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    as_typed = f'<code class="tex">{escape(tex)}</code>'
    if _MACRO.search(tex):
        return as_typed
    try:
        tree = convert_to_element(_ALIGNED.sub(r"\1{align*}", tex), display="block" if display else "inline")
        return _written(tree)
    except Exception:  # the converter's errors share no base class
        return as_typed


def _written(element: Element) -> str:
    """The converter's own writer lets tags in the text through."""
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES or (name == "width" and _SPACE.fullmatch(value))
    )
    inner = escape(unescape(element.text or "")) + "".join(map(_written, element))
    return f"<{element.tag}{attributes}>{inner}</{element.tag}>"

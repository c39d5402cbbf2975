"""Puts each formula into the text once, as TeX, however the page carries it."""

import re

from agent.reading.html.tree import Element, names, replace_with_text, text_of
from agent.reading.html.unseen import is_hidden

# Libraries draw a formula beside its source, inside one of these.
_WRAPPERS = {"katex", "katex-display", "mwe-math-element", "MathJax", "MathJax_Display", "MathJax_CHTML"}
_IMAGE_NAMES = {"latex", "tex", "math", "equation", "eq", "formula"}
_ONLY_DRAWN = "//mjx-container | //*[@role = 'math'][*] | //span[@class = 'katex' or @class = 'MathJax'][*]"
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_INVISIBLE_OPERATOR = re.compile("[\u2061-\u2064]")


def write_out_formulas(tree: Element) -> None:
    for script in tree.xpath("//script[starts-with(@type, 'math/')]"):
        for drawn in script.xpath("preceding-sibling::*[position() <= 2][contains(@class, 'MathJax')]"):
            replace_with_text(drawn, "")
        _write(script, script.text or "", is_displayed="display" in script.get("type"))
    for math in list(tree.iter("math")):
        source = math.xpath("string(.//annotation[contains(translate(@encoding, 'TX', 'tx'), 'tex')])")
        tex = source.strip() or math.get("alttext") or _tex(math)
        _write(_wrapper(math), tex, is_displayed=math.get("display") == "block")
    for image in tree.xpath("//img[@alt != '']"):
        is_named = names(image) & _IMAGE_NAMES or "latex" in image.get("src", "")
        if is_named or _STYLED.fullmatch(image.get("alt")):
            _write(image, image.get("alt"))
    for empty in tree.xpath("//*[@data-latex or @data-tex or @data-math][not(normalize-space())]"):
        _write(empty, empty.get("data-latex") or empty.get("data-tex") or empty.get("data-math") or "")
    for drawn in tree.xpath(_ONLY_DRAWN):
        # Its signs are placed by a style sheet, and would run together: x² as x2.
        signs = drawn.get("aria-label") or " ".join(drawn.xpath(".//text()[not(ancestor::style)]")).strip()
        replace_with_text(
            drawn, f"[Formula, without its layout: {signs}]" if signs else "[Formula, not read]"
        )


def _wrapper(math: Element) -> Element:
    outermost = math
    for each in list(math.iterancestors())[:4]:
        only_hides_it = is_hidden(each) and len(each) == 1 and text_of(each) == text_of(math)
        if only_hides_it or each.tag == "mjx-container" or _WRAPPERS & set(each.get("class", "").split()):
            outermost = each
    if (picture := outermost.getnext()) is not None and picture.tag == "img" and is_hidden(outermost):
        picture.drop_tree()  # of the same formula
    return outermost


def _write(element: Element, tex: str, is_displayed: bool = False) -> None:
    tex = " ".join(re.sub(r"(?<!\\)%\n", "", tex).split()).strip("$")
    if styled := _STYLED.fullmatch(tex):
        tex = styled[1].strip()
    fence = "$$" if is_displayed else "$"
    replace_with_text(element, tex and f"{fence}{tex}{fence}", "div" if is_displayed else "span")


def _tex(node: Element) -> str:
    if node.tag.startswith("annotation") or node.tag == "mphantom":
        return ""
    if not len(node) and node.tag != "mfenced":
        text = _INVISIBLE_OPERATOR.sub(" ", text_of(node))
        is_word = node.tag in ("mi", "mo", "mtext") and len(text) > 1
        return f" {text} " if is_word or node.tag == "mspace" else text
    parts = [_tex(child) for child in node]
    if layout := _LAYOUTS.get(node.tag):
        if node.tag == "mfrac" and node.get("linethickness", "").rstrip("ptxem") == "0":
            layout = r"{{{0} \atop {1}}}"
        elif node.tag.startswith("msu") and len(node[0]) > 1 and not parts[0].endswith((")", "]")):
            parts[0] = f"{{{parts[0]}}}"
        return layout.format(*(part.strip() for part in parts), "", "")
    match node.tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "menclose" if node.get("notation") == "top":
            return rf"\overline{{{''.join(parts)}}}"
        case "mfenced":
            inside = node.get("separators", ",")[:1].join(parts)
            return f"{node.get('open', '(')}{inside}{node.get('close', ')')}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mmultiscripts":
            return _with_scripts(parts, [child.tag for child in node])
    return "".join(parts)


def _with_scripts(parts: list[str], tags: list[str]) -> str:
    """Lowered and raised parts alternate, and those after the divider stand before the base, as in ¹⁴C."""

    def scripts(some: list[str]) -> str:
        return "".join(f"{'_^'[index % 2]}{{{part}}}" for index, part in enumerate(some) if part)

    divider = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    return scripts(parts[divider + 1 :]) + parts[0] + scripts(parts[1:divider])

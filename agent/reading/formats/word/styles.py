"""The properties of a paragraph or a run, whether they are its own or come from its styles."""

from typing import Any

from lxml import etree

from agent.reading.formats.office import attribute

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
Properties = dict[str, Any]  # elements, by their local names


class Styles:
    def __init__(self, styles: Any) -> None:
        self._styles = {attribute(each, "styleId"): each for each in styles.iter(f"{W}style")}
        self._defaults = _listed(styles.find(f"{W}docDefaults/*/{W}rPr"))
        usual = (name for name, each in self._styles.items() if attribute(each, "default") in ("1", "true"))
        self._usual = next(
            (name for name in usual if attribute(self._styles[name], "type") == "paragraph"), ""
        )
        self._inherited: dict[tuple[str, str], Properties] = {}

    def name(self, paragraph: Any) -> str:
        return "" if paragraph is None else attribute(paragraph.find(f"{W}pPr/{W}pStyle")) or self._usual

    def of_paragraph(self, paragraph: Any) -> Properties:
        return _over(self.of_style(self.name(paragraph), "pPr"), _listed(paragraph.find(f"{W}pPr")))

    def of_run(self, run: Any) -> Properties:
        own = _listed(run.find(f"{W}rPr"))
        paragraphs = self.of_style(self.name(next(run.iterancestors(f"{W}p"), None)), "rPr")
        return _over(self._defaults, paragraphs, self.of_style(attribute(own.get("rStyle")), "rPr"), own)

    def shades(self, name: str) -> list[Any]:
        """All that a table's style may give to any of its cells."""
        lineage: dict[str, Any] = {}
        while name not in lineage and (style := self._styles.get(name)) is not None:
            lineage[name], name = style, attribute(style.find(f"{W}basedOn"))
        return [shade for style in lineage.values() for shade in style.iter(f"{W}shd")]

    def of_style(self, name: str, kind: str) -> Properties:
        if (name, kind) not in self._inherited:
            self._inherited[name, kind] = {}  # a style may be based on itself
            if (style := self._styles.get(name)) is not None:
                base = self.of_style(attribute(style.find(f"{W}basedOn")), kind)
                self._inherited[name, kind] = _over(base, _listed(style.find(f"{W}{kind}")))
        return self._inherited[name, kind]


def text_run(text: str) -> Any:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run


def set_property(element: Any, path: str, value: str) -> None:
    """`path` is such as rPr/strike."""
    for name in path.split("/"):
        if (child := element.find(f"{W}{name}")) is None:
            element.insert(0, child := etree.Element(f"{W}{name}"))
        element = child
    element.set(f"{W}val", value)


def _listed(properties: Any) -> Properties:
    """A list's id and level are inherited apart, and fonts only by naming one for Latin letters."""
    if properties is None:
        return {}
    listed = {each.tag.removeprefix(W): each for each in (*properties, *properties.iterfind(f"{W}numPr/*"))}
    if not any(attribute(listed.get("rFonts"), name) for name in ("ascii", "hAnsi", "asciiTheme")):
        listed.pop("rFonts", None)
    return listed


def _over(*layers: Properties) -> Properties:
    return {name: value for layer in layers for name, value in layer.items()}

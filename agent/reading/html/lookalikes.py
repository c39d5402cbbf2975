"""Gives the plain tag to what only a role, a style or a control makes a table, a raised mark or a value."""

import re

from agent.reading.html.tree import BLOCKS, HEADINGS, Element, replace_with_text, text_of

_TABLES = "//*[not(self::table)][@role = 'table' or @role = 'grid' or @role = 'treegrid']"
_FIELDS = "(//meter | //progress | //input[not(@type) or @type = 'text' or @type = 'number'])[ancestor::td]"
_CELLS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_SHIFTING_STYLE = re.compile(r"vertical-align\s*:\s*(su[pb])", re.I)
_SHIFTING_CLASS = re.compile(r"(?:^|\s)(su[pb])(?:er)?(?:script)?(?:\s|$)")
_LONGEST_MARK = 12  # characters; a longer "sub" is a subtitle
_LONGEST_HEADING = 300


def give_plain_tags(tree: Element) -> None:
    for table in tree.xpath(_TABLES):
        _rebuild(table)
    for span in tree.xpath("//span[@style or @class][not(*)]"):
        shift = _SHIFTING_STYLE.search(span.get("style", "")) or _SHIFTING_CLASS.search(span.get("class", ""))
        if shift and len(span.text or "") <= _LONGEST_MARK:
            span.tag = shift[1].lower()
    for menu in tree.xpath("//select[option][ancestor::td]"):
        replace_with_text(menu, text_of((menu.xpath(".//option[@selected]") or menu.xpath("option"))[0]))
    for field in tree.xpath(_FIELDS):
        value = " of ".join(filter(None, (field.get("value"), field.tag != "input" and field.get("max"))))
        replace_with_text(field, text_of(field) or value)
    for heading in list(tree.iter(*HEADINGS)):  # one that is never closed takes in all that follows
        if any(each.tag in BLOCKS for each in heading) and len(text_of(heading)) > _LONGEST_HEADING:
            heading.tag = "div"


def _rebuild(table: Element) -> None:
    rows = table.xpath(".//*[@role = 'row']")
    cells = [[each for each in row.iterdescendants() if each.get("role") in _CELLS] for row in rows]
    if not any(cells):
        return
    table.addprevious(plain := table.makeelement("table", role="table"))
    for row in cells:
        plain.append(line := table.makeelement("tr"))
        for cell in row:
            cell.tag = _CELLS[cell.get("role")]
            line.append(cell)

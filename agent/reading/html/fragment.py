"""HTML that is all content, such as a book's chapter or a notebook's table."""

from agent.tools.reading.html.formulas import write_out_formulas
from agent.tools.reading.html.links import Links
from agent.tools.reading.html.lookalikes import give_plain_tags
from agent.tools.reading.html.markdown import markdown
from agent.tools.reading.html.tree import parse
from agent.tools.reading.html.unseen import remove_unseen


def read_fragment(markup: str) -> str:
    tree = parse(markup)
    write_out_formulas(tree)
    give_plain_tags(tree)
    remove_unseen(tree)
    return markdown(tree, Links())

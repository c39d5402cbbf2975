"""HTML that is all content, such as a book's chapter or a notebook's table."""

from agent.reading.html.formulas import write_out_formulas
from agent.reading.html.links import Links
from agent.reading.html.lookalikes import give_plain_tags
from agent.reading.html.markdown import markdown
from agent.reading.html.tree import parse
from agent.reading.html.unseen import remove_unseen


def read_fragment(markup: str) -> str:
    tree = parse(markup)
    write_out_formulas(tree)
    give_plain_tags(tree)
    remove_unseen(tree)
    return markdown(tree, Links())

"""A PDF only says where to draw each glyph. This package works out what a reader makes of them."""

from agent.reading.pdf.read import read_pdf

__all__ = ["read_pdf"]

"""LaTeX source, parsed by pylatexenc and written as Markdown."""

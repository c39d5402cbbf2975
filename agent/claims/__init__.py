"""Checks what an answer states against the sources that it cites."""

"""Turns the bytes of a page or a file into text, within limits."""

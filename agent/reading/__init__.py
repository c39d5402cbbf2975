"""Turns what lies outside (a page, a file, a database) into text, within limits."""

"""Reads an answer: what it states, and what it cites."""

"""Compares what an answer states with the text of a source, with no model."""

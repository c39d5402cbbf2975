"""Folding old turns into the stored summary."""

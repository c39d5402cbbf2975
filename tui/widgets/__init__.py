"""Widgets that know nothing of conversations."""

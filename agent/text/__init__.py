"""Counting, cutting and matching plain text. Nothing here knows of conversations."""

"""Matches passages to a query by meaning, with a small model that runs on this machine."""

"""Reads request bodies and logs in the forms of the three APIs."""

"""Answers as a deliverable: a report in Markdown or HTML, and its sources for a reference manager."""

"""A table across documents: one request for each, and every cell checked against its quotation."""

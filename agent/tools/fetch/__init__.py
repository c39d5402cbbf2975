"""`fetch_page`, and which addresses it may reach."""

"""`web_search`, and the services behind it."""

"""The services behind `web_search`."""

"""Tools from MCP servers. `Servers` runs them, and an `Offer` is what one conversation has of them."""

"""Questions about a conversation that need no model: forecasts, replays and past requests."""

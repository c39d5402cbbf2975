"""The chat: its app, its main screen, and what the user can do there."""

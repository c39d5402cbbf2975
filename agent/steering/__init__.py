"""What the user can do to a conversation besides asking. Each is a new entry, so each can be undone."""

"""What a conversation is made of: messages, the entries of its log, and its turns."""

"""Finding the sentences that matter in stored text, with no model call."""

"""Research runs: a turn whose lead delegates to workers, each of them a conversation of its own."""

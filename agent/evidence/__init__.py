"""The shorter forms of a result, excerpt and receipt, and the end of a turn."""

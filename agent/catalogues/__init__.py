"""The scholarly catalogues: what they know of a paper, its open copies, and the notices about it."""

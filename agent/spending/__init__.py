"""How much a request may spend: under a cap, within a turn, and within a research run."""

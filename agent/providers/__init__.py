"""One adapter for each model API. SDK types stay in here."""

"""The events of each API, as plain dictionaries, read into deltas and a completion."""

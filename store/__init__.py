"""SQLite storage: the log, its full-text index, import and export."""

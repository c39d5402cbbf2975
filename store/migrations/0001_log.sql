CREATE TABLE conversation (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    created REAL NOT NULL,
    updated REAL NOT NULL,
    -- Running totals, so that a list of conversations reads no log. An unknown cost is NULL.
    turns INTEGER NOT NULL DEFAULT 0,
    cost REAL DEFAULT 0
);

CREATE TABLE entry (
    conversation INTEGER NOT NULL REFERENCES conversation (key) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL, -- JSON: the fields of that kind in agent/entries.py
    PRIMARY KEY (conversation, position)
);

CREATE TRIGGER entry_is_append_only BEFORE UPDATE ON entry
BEGIN
    SELECT RAISE(ABORT, 'the log only grows');
END;

-- The answer that is streaming now, so that a killed process loses almost none of it.
CREATE TABLE partial (
    conversation INTEGER PRIMARY KEY REFERENCES conversation (key) ON DELETE CASCADE,
    text TEXT NOT NULL
);

-- Small things that outlive a conversation: calibration, the chosen theme and model, unsent drafts.
CREATE TABLE preference (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

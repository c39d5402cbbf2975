-- Bytes that entries name by their hash, such as a fetched PDF or an image. Each is here once.
CREATE TABLE blob (
    hash TEXT PRIMARY KEY,
    data BLOB NOT NULL
);

-- Who needs a blob: a conversation, or else an item of the library. It goes with its last user.
CREATE TABLE blob_use (
    hash TEXT NOT NULL REFERENCES blob (hash),
    conversation INTEGER REFERENCES conversation (key) ON DELETE CASCADE,
    item TEXT,
    UNIQUE (hash, conversation)
);
CREATE INDEX blob_use_by_conversation ON blob_use (conversation);

CREATE TRIGGER blob_goes_with_its_last_use AFTER DELETE ON blob_use
BEGIN
    DELETE FROM blob WHERE hash = old.hash AND NOT EXISTS (SELECT 1 FROM blob_use WHERE hash = old.hash);
END;

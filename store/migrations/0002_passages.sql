-- The terms of every passage. It holds no text: a row's id is its batch's key and its start offset.
CREATE VIRTUAL TABLE passage USING fts5 (terms, content = '', tokenize = 'ascii');

-- What was given to that index, compressed, because FTS5 must be given the same terms to delete them.
CREATE TABLE passage_batch (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    owner INTEGER NOT NULL, -- the conversation
    part INTEGER NOT NULL, -- the entry's position
    packed BLOB NOT NULL
);

CREATE INDEX passage_batch_by_owner ON passage_batch (owner, part);

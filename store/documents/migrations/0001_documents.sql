CREATE TABLE document (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE, -- the path within the folder
    stamp TEXT NOT NULL, -- changes when the file does
    problem TEXT, -- why it could not be read, if so
    title TEXT NOT NULL,
    text TEXT NOT NULL
);

-- These two are as in the conversations' database, so that store/fulltext.py serves both.
CREATE VIRTUAL TABLE passage USING fts5 (terms, content = '', tokenize = 'ascii');

CREATE TABLE passage_batch (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    owner INTEGER NOT NULL, -- the document
    part INTEGER NOT NULL,
    packed BLOB NOT NULL
);

CREATE INDEX passage_batch_by_owner ON passage_batch (owner, part);

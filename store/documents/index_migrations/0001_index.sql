-- What was read, once for each content, wherever it lies.
CREATE TABLE content (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE, -- the hash of the bytes, and the file's ending
    reader INTEGER NOT NULL, -- the version that read it
    problem TEXT NOT NULL, -- why it could not be read, if so
    source TEXT NOT NULL, -- JSON
    digest TEXT NOT NULL, -- of the text, which names its vectors
    gist BLOB -- the vector of its opening
);

CREATE TABLE text (
    key INTEGER PRIMARY KEY REFERENCES content (key) ON DELETE CASCADE,
    packed BLOB NOT NULL
);

-- Where each content was last seen.
CREATE TABLE place (
    root TEXT NOT NULL,
    item TEXT NOT NULL,
    stamp TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (root, item)
) WITHOUT ROWID;

-- A row is a paper, or a part of a longer text. Its id is the content's key, followed by the part's number.
CREATE VIRTUAL TABLE part USING fts5 (opening, body, content = '', tokenize = 'ascii');

-- What only the library knows. The text of the user's files is in the index, which is a cache.
CREATE TABLE library_root (
    path TEXT PRIMARY KEY -- a folder, a file, a Zotero data folder, or a BibTeX or RIS file
);

-- Items of a root that the user removed.
CREATE TABLE library_excluded (
    item TEXT PRIMARY KEY
);

-- Sources and answers from conversations.
CREATE TABLE library_kept (
    item TEXT PRIMARY KEY,
    source TEXT NOT NULL, -- JSON
    stamp TEXT NOT NULL, -- the hash of the text
    text TEXT NOT NULL
);

-- Corrections, and what catalogues said. A record is here under each name of its work.
CREATE TABLE library_record (
    work TEXT NOT NULL, -- an item, or the hash of a file
    origin TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON
    PRIMARY KEY (work, origin)
);

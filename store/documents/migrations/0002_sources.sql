ALTER TABLE document ADD COLUMN about TEXT NOT NULL DEFAULT '{}'; -- JSON: authors, year, doi, pages, characters

ALTER TABLE document ADD COLUMN digest TEXT NOT NULL DEFAULT ''; -- of the text, which names its vectors

-- Every file is read again, for these two. Until then, its old text can be searched.
UPDATE document SET stamp = '';

-- Columns after a long text are slow to reach in the table itself.
CREATE INDEX document_catalogue ON document (name, problem, title, about, digest);

-- The format of an entry's data. The log only grows, so an older entry stays, and is upgraded as it is read.
ALTER TABLE entry ADD COLUMN version INTEGER NOT NULL DEFAULT 2;

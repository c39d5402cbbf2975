-- A research worker is a conversation of its own, which belongs to its lead's and is not listed.
ALTER TABLE conversation ADD COLUMN lead INTEGER REFERENCES conversation (key) ON DELETE CASCADE;

CREATE INDEX conversation_by_lead ON conversation (lead);

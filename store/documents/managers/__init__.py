"""Reference managers and their files. They are only ever read."""

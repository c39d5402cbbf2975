"""The user's documents: the library, folders given with --docs, and the one index of them all."""

"""The research agent: log, policies, providers and tools. It knows no terminal and no database."""

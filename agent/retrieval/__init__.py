"""Finds the passages of stored texts that bear on a question, and lays them out for the model."""

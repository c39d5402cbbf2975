"""The two ways to reach a model server: through its maker's SDK, or directly."""

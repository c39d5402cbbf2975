"""The one way that a request reaches a model, and is paid for."""

"""The one way to make an HTTP client: with the system's certificates, and through the user's proxy."""

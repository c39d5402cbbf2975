"""The sidebar: what the next request carries, and what each policy would make of it."""

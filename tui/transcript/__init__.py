"""The conversation as it is drawn, and the scrolling text view beneath it."""

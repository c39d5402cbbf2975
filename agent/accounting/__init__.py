"""What a request weighs and costs."""

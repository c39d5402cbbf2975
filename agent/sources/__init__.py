"""What a result read or listed, and which stretches of it the model was sent."""

"""The tour: a scripted model and its pages, played through the real loop."""

"""The one path to a request, be it sent, previewed or replayed: policy, pins, ceiling, pairing."""

"""A request as the JSON body that each API takes. Pure functions."""

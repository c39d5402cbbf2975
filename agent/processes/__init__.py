"""Child processes, for work that would stall the interface or that Esc must be able to stop."""

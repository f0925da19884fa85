"""The report: its first screen, its sections, and the page that they make."""

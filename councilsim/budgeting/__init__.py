"""How many calls a workload makes under a ceiling, and what they cost."""

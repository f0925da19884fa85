"""Putting a draft's edits into the files that a router and its overrides were read from."""

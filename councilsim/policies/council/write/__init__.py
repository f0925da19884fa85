"""Putting a draft's edits into the files that a council and its overrides were read from."""

"""Recorded calls against a router: which candidate served each, and where a change would send it."""

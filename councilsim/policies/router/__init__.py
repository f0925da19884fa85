"""Fallback lists: each job has candidates, and the best one whose provider is up serves it."""

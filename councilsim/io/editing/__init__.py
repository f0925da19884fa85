"""Changing a few values in a file, and leaving the rest of its bytes as they are."""

"""Xema's Model Resolution Matrix: the matching rule with the most dimensions wins."""

"""Recorded calls: replaying, weighing and measuring them."""

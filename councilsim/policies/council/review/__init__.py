"""Findings about a council, and what a change to one does."""

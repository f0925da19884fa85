"""Ledgers on disk."""

"""Rennet's `model-council.ts`: parsed, never run."""

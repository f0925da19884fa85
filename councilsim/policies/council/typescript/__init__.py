"""A council from Rennet's `model-council.ts`, and patches to it."""

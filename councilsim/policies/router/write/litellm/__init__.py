"""Edits to a LiteLLM config, in its own terms: groups of deployments, and lists of names."""

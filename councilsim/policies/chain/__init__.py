"""Lemon's model selection: a chain of layers for the model, and another for the engine."""

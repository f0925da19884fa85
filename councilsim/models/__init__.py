"""The one place that knows models: what they are called, who sells them, what they can do and what they cost."""

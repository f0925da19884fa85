"""Frames and results as text, Markdown, HTML and figures."""

"""Blocks as text, Markdown and HTML, and what figures and widgets share. Nothing here knows any result."""

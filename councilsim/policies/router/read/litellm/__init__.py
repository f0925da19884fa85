"""LiteLLM's proxy config, read as LiteLLM 1.116.0 routes by it.

These files hold secrets. A value is kept only if it decides who serves a call, and no message quotes any other.
"""

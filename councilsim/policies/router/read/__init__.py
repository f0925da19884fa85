"""The files that hold a router: a table, a native document, or a LiteLLM config."""

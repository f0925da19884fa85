"""How a council resolves. Nothing here reads a file."""

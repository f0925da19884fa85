"""How a router is shown."""

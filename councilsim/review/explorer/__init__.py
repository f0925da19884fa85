"""The explorer, for any kind of policy that has a board and a draft."""

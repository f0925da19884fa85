"""The questions that take any kind of policy, or the path of its file."""

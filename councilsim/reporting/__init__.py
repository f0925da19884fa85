"""The team report: the answers about one policy, or one change, put together."""

"""Councils, override sets, settings files and workloads, from their files and back."""

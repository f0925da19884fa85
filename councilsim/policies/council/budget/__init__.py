"""Calls, refusals and cost of a workload."""

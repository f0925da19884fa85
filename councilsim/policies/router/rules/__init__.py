"""Who serves a job in an outage."""

"""Judging a policy: against another, against a team's expectations, and against recorded runs."""

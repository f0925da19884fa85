"""Recorded calls against a policy: which followed it, which a change would move, and what traffic they make."""

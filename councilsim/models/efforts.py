"""How hard a model is asked to think."""

# The efforts that vendors name, from the lowest up.
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

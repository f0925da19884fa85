"""The council and the workloads that ship with councilsim."""

from pathlib import Path

BUILT_IN = Path(__file__).parent
WORKLOADS = ("first-review", "later-round", "pull-request")

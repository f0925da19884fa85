"""What the council's commands share."""

from councilsim.core.command import Call, Takes
lazy from councilsim.policies.council.council import Council
lazy from councilsim.policies.council.read.councils import as_council

COUNCIL_AND_SETS = Takes.POLICY | Takes.OVERRIDES | Takes.REV


def council_of(call: Call, question: str) -> Council:
    """The call's policy, which must be a council. If it is not, the error says that `question` needs one."""
    return as_council(call.policy(), question)

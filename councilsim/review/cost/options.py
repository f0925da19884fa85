"""The options about money and ledgers, for the kinds that have jobs. Whatever needs pandas is a lazy import."""

from councilsim.core.file import FileSource
from councilsim.core.numbers import as_dollars
from councilsim.core.options import Option
lazy from councilsim.review.cost.traffic import Traffic, TrafficLike, as_traffic

PRICING_COMMANDS = ("cost", "check", "diff", "report")


def _load_traffic(given: TrafficLike, files: FileSource) -> Traffic:
    return as_traffic(given, files)


TRAFFIC = Option(
    "traffic",
    "--traffic",
    "A table of each job's calls in a month, and their tokens.",
    PRICING_COMMANDS,
    metavar="FILE",
    is_path=True,
    load=_load_traffic,
    in_project=True,
)
MAX_COST = Option(
    "max_cost",
    "--max-cost",
    "The most that a month may cost, in any scenario.",
    PRICING_COMMANDS,
    metavar="DOLLARS",
    load=lambda given, files: as_dollars(given, "the most that a month may cost"),
    in_project=True,
)
LEDGER = Option(
    "ledger", "--ledger", "Recorded calls, to weigh the change by.", ("diff",), metavar="FILE", is_path=True
)

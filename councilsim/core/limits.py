"""The largest input that councilsim takes. Past a limit it refuses at once."""

from councilsim.core.errors import InputError

MEGABYTE = 2**20

DOCUMENT_BYTES = 16 * MEGABYTE
TYPESCRIPT_BYTES = 2 * MEGABYTE
TYPESCRIPT_NODES = 1_000_000
TOML_BYTES = 2 * MEGABYTE
IMPORTED_FILES = 1_000
TABLE_BYTES = 128 * MEGABYTE
TABLE_ROWS = 3_000_000
LEDGER_LINE_BYTES = 4 * MEGABYTE
NESTING = 64
DOCUMENT_VALUES = 2_000_000
TABLE_CELLS = 1_000_000
SWEEP_ROWS = 50_000_000
DIFF_ROWS = 12_500_000
CHECKED_OVERRIDES = 1_000_000
RULES = 50_000
DIMENSIONS = 64
PROOF_ROWS = 500_000
CANDIDATES = 1_000_000
JOB_PROVIDERS = 100
OUTAGES = 1_000_000
MODEL_NAME = 256
WILDCARDS = 3
TRAFFIC_JOBS = 100_000
STEPS = 200
CALLS = 2_000
BUDGET_STATES = 2_048
BUDGET_WORK = 1_000_000_000
BUDGET_CELLS = 20_000_000


def within(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse a count of `what` that is over a limit."""
    if count > limit:
        raise InputError(f"{what}: {count:,} is over the limit of {limit:,}. {remedy}")

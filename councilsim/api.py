"""The public names, which the package hands out on first use."""

from councilsim.budgeting.budget import Budget
from councilsim.budgeting.change import Thresholds
from councilsim.budgeting.workload import Workload
from councilsim.chain.chain import Chain
from councilsim.council.council import Council
from councilsim.council.overrides import Overrides
from councilsim.draft import patch
from councilsim.errors import InputError, InputWarning
from councilsim.findings import Findings
from councilsim.formats.ledger import write_ledger
from councilsim.formats.load import (
    load,
    load_cases,
    load_expectations,
    load_overrides,
    load_settings,
    load_workload,
    save,
)
from councilsim.formats.settings_edits import Settings
from councilsim.kit import init
from councilsim.ledger_verbs import measure, replay
from councilsim.matrix.matrix import Matrix
from councilsim.project import Project, load_project
from councilsim.reporting.report import Report, report
from councilsim.review.diff import Diff
from councilsim.review.expectations import ExpectationError
from councilsim.review.replay import Replay
from councilsim.verbs import budget, check, diff, expect, simulate
from councilsim.views.render import show, show_grid

"""Names for the types that span the kinds, for the signatures of the shared verbs."""

import pandas as pd

from councilsim.core.file import PathLike
from councilsim.policies.chain.chain import Chain
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.draft import CouncilDraft
from councilsim.policies.council.ledger.measure import Measurement
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.matrix.matrix import Matrix
from councilsim.policies.router.draft import RouterDraft
from councilsim.policies.router.router import Router
from councilsim.policies.router.rules.lists import OverrideSets
from councilsim.policies.router.rules.outages import ScenariosLike

AnyPolicy = Council | Router | Matrix | Chain
AnyDraft = CouncilDraft | RouterDraft
BuiltInPolicy = Council
LoadedCases = Overrides | OverrideSets | pd.DataFrame
CasesLike = LoadedCases | PathLike
LoadedWorkload = Workload
WorkloadLike = Workload | PathLike
LedgerLike = pd.DataFrame | PathLike
MeasuredWorkload = Measurement
OutagesLike = ScenariosLike

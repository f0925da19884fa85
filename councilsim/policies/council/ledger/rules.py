"""How a council reads recorded calls."""

from functools import partial

from councilsim.core.ledger import LedgerRules
from councilsim.policies.council.ledger.compare import VERDICTS, compared_calls
from councilsim.policies.council.ledger.measure import measure_workload
from councilsim.policies.council.ledger.placement import KEYS, PICK, REQUEST_TOKENS, Placement
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import Spec


def ledger_rules(layers: Layers, scenario: str | None) -> LedgerRules:
    """The rules for a council with its sets. `scenario` is for the records that name none."""
    council = layers.tables.spec
    # A misspelt scenario is refused now, before a long ledger is read.
    scenario = council.scenario_named(scenario) if scenario else None
    return LedgerRules(
        keys=KEYS,
        fields=PICK,
        verdicts=VERDICTS,
        sets=tuple(layers.overrides.sets.tolist()),
        compare=lambda calls: compared_calls(Placement(calls, layers, scenario)),
        traffic_name=partial(_traffic_name, council),
        request_tokens=REQUEST_TOKENS,
        measure=partial(measure_workload, Layers(layers.tables, None)),
    )


def _traffic_name(council: Spec, job: str | None, seat: str | None) -> str | None:
    """A record's job. A leg keeps its seat's name, since it does not run on its job's pick."""
    if seat in council.all_seats:
        own = council.all_seats[seat]
        return seat if own.provider else own.job
    return next((name for name in (job, seat) if name in council.jobs), None)

"""Commands that ask one policy a question."""

from collections.abc import Sequence

from click import argument, option

from councilsim.cli import options as o
from councilsim.errors import InputError


@o.command(
    o.policy,
    o.overrides,
    o.cases,
    o.rev,
    o.override_set,
    o.scenario,
    o.installed,
    o.flag("--single-edits", "Add a set for every edit of one pick."),
    option("--grid", multiple=True, metavar="TARGET", help="Add every model and effort for this tier or job."),
    option("--values", multiple=True, metavar="KEY=A,B", help="Matrix: sweep the product of these."),
    o.project,
    o.strict,
    *o.printing,
)
def sweep(
    policy: str | None,
    overrides: str | None,
    cases: str | None,
    rev: str | None,
    override_set: str | None,
    scenario: str | None,
    installed: str | None,
    single_edits: bool,
    grid: Sequence[str],
    values: Sequence[str],
    project: str | None,
    strict: bool,
    format: str | None,
    output: str | None,
) -> None:
    """Every job in every scenario under every set, or every case's model."""
    from councilsim.cli.inputs import chosen_scenario, inputs_of, narrowed, only_set
    from councilsim.cli.output import Printer
    from councilsim.council.council import Council
    from councilsim.council.overrides import as_overrides
    from councilsim.council.spec import TIERS
    from councilsim.matrix.matrix import Matrix
    from councilsim.verbs import as_council

    printer = Printer(format, output, policy, overrides, cases, project)
    inputs = inputs_of(policy=policy, overrides=overrides, cases=cases, rev=rev, project=project, strict=strict)
    loaded = inputs.load_policy()
    given = inputs.cases_for(loaded)
    if values:
        if not isinstance(loaded, Matrix) or cases is not None:
            raise InputError("--values makes a matrix's contexts. Give it a matrix, and no --cases.")
        given = loaded.contexts({key: listed.split(",") for key, listed in _pairs(values).items()})
    if not isinstance(loaded, Council) and not (override_set or scenario or installed or single_edits or grid):
        printer.print(loaded.sweep(given))
        return
    council, given = as_council(loaded, "that option"), as_overrides(given)
    if single_edits:
        given += council.single_edits()
    if grid:
        given += council.grid(tiers=[t for t in grid if t in TIERS], jobs=[t for t in grid if t not in TIERS])
    scenario = chosen_scenario(council, scenario, installed)
    batches = council.sweep_batches(only_set(given, override_set))
    printer.print(narrowed(batch, override_set=override_set, scenario=scenario) for batch in batches)


@o.command(
    argument("words", nargs=-1, required=True, metavar="[POLICY] JOB SCENARIO | POLICY KEY=VALUE..."),
    o.policy_option,
    o.overrides,
    o.override_set,
    o.rev,
    *o.chain,
    *o.printing,
)
def explain(
    words: Sequence[str],
    policy: str | None,
    overrides: str | None,
    override_set: str | None,
    rev: str | None,
    project: str | None,
    strict: bool,
    capabilities: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """What every layer offered one job, context or request, and what won."""
    from councilsim.cli.inputs import inputs_of
    from councilsim.cli.output import Printer
    from councilsim.council.council import Council

    if policy is None and _is_policy(words[0]):
        policy, *words = words
    printer = Printer(format, output, policy, overrides, project, capabilities)
    inputs = inputs_of(
        policy=policy, overrides=overrides, rev=rev, project=project, strict=strict, capabilities=capabilities
    )
    loaded = inputs.load_policy()
    # The project's hosts are many, so they count only when one is named.
    given = inputs.cases_for(loaded) if overrides or override_set else None
    if not isinstance(loaded, Council):
        answer = loaded.explain(_pairs(words))
    elif len(words) == 2:
        answer = loaded.explain(words[0], words[1], given, override_set)
    else:
        raise InputError("a council explains a job in a scenario, as in: councilsim explain round-report codex-only")
    facts = {key: value for key, value in vars(answer).items() if key not in ("ladder", "matching")}
    record = {"decision": answer.decision} if hasattr(answer, "decision") else {}
    printer.print(answer, details=lambda: {"summary": answer.summary} | facts | record)


def _is_policy(word: str) -> bool:
    from councilsim.formats.load import BUILT_IN_NAME, POLICY_SUFFIXES

    return word == BUILT_IN_NAME or word.lower().endswith(POLICY_SUFFIXES)


def _pairs(words: Sequence[str]) -> dict[str, str]:
    """A repeated key gathers a set of names."""
    pairs: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (key and equals):
            raise InputError(f"{word!r} is not KEY=VALUE. Write it like phase=triage.")
        if key in pairs and key not in ("skill", "requires"):
            raise InputError(f"{key} is given twice. Keep one.")
        pairs[key] = f"{pairs[key]}|{value}" if key in pairs else value
    return pairs


@o.command(
    o.policy,
    o.overrides,
    o.flag("--omp", "The hosts have OMP."),
    o.flag("--loss", "Show what changes when a host loses a harness."),
    o.rev,
    o.override_set,
    o.scenario,
    o.installed,
    *o.printing,
)
def seats(
    policy: str | None,
    overrides: str | None,
    omp: bool,
    loss: bool,
    rev: str | None,
    override_set: str | None,
    scenario: str | None,
    installed: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """What really runs on each host."""
    from councilsim.cli.inputs import chosen_scenario, council_and_sets, narrowed
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, overrides)
    council, sets = council_and_sets("seats", policy, overrides, rev, override_set)
    scenario, omp = (chosen_scenario(council, scenario, installed), omp or "omp" in (installed or "").split(","))
    frame = (
        council.provider_loss(sets, scenario, omp) if loss else narrowed(council.seats(sets, omp), scenario=scenario)
    )
    printer.print(narrowed(frame, override_set=override_set))


@o.command(
    o.policy,
    o.overrides,
    option("--beside", metavar="JOB", help="The heavy job to compare with. Default: the anchor."),
    o.flag("--disagreeing", "Only rows where the flag is wrong."),
    o.rev,
    *o.printing,
)
def crossings(
    policy: str | None,
    overrides: str | None,
    beside: str | None,
    disagreeing: bool,
    rev: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Which light jobs cross harnesses, by the trace's flag and in fact."""
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, overrides)
    council, sets = council_and_sets("crossings", policy, overrides, rev)
    frame = council.crossings(sets, beside)
    printer.print(frame[frame["disagrees"]] if disagreeing else frame)


@o.command(o.policy, o.rev, o.project, *o.printing)
def catalogue(policy: str | None, rev: str | None, project: str | None, format: str | None, output: str | None) -> None:
    """A council's jobs, a matrix's rules, or a chain's profiles."""
    from councilsim.cli.inputs import inputs_of
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, project)
    printer.print(inputs_of(policy=policy, rev=rev, project=project).load_policy().catalogue())


@o.command(
    o.policy,
    option("--add-job", nargs=2, multiple=True, metavar="JOB TIER", help="Add a job."),
    option("--pick", nargs=4, multiple=True, metavar="JOB SCENARIO MODEL EFFORT", help="Set a pick."),
    option("--retire", nargs=2, multiple=True, metavar="MODEL SUCCESSOR", help="Retire a model."),
    option("--remove-job", multiple=True, metavar="JOB", help="Remove a job."),
    o.output_file("A council (.yaml, .json) or a .patch."),
)
def edit(
    policy: str | None,
    add_job: Sequence[Sequence[str]],
    pick: Sequence[Sequence[str]],
    retire: Sequence[Sequence[str]],
    remove_job: Sequence[str],
    output: str,
) -> None:
    """Write a copy of a council with what-if edits, or a patch for its TypeScript."""
    from councilsim.cli.inputs import council_of
    from councilsim.cli.output import Printer
    from councilsim.draft import patch
    from councilsim.formats.load import save

    printer = Printer(None, output, policy)
    council = council_of("edit", policy)
    for job, tier in add_job:
        council = council.with_job(job, tier)
    for job, scenario, model, effort in pick:
        council = council.with_pick(job, scenario, model, effort)
    for model, successor in retire:
        council = council.retire(model, successor)
    for job in remove_job:
        council = council.without_job(job)
    if output.endswith((".patch", ".diff")):
        printer.write(patch(council))
    else:
        save(council, output)


COMMANDS = (sweep, explain, seats, crossings, catalogue, edit)

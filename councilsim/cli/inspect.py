"""Commands that ask one policy a question."""

from typing import Annotated

from typer import Argument, Option, Typer

from councilsim.cli import options as o
from councilsim.errors import InputError

app = Typer()
POLICY_SUFFIXES = (".ts", ".toml", ".yaml", ".yml", ".json")


@app.command()
def sweep(
    policy: o.Policy = None,
    overrides: o.Overrides = None,
    cases: o.Cases = None,
    rev: o.Rev = None,
    override_set: o.Set = None,
    scenario: o.Scenario = None,
    installed: o.Installed = None,
    single_edits: Annotated[bool, Option("--single-edits", help="Add a set for every edit of one pick.")] = False,
    grid: Annotated[
        list[str] | None, Option(metavar="TARGET", help="Add every model and effort for this tier or job.")
    ] = None,
    values: Annotated[list[str] | None, Option(metavar="KEY=A,B", help="Matrix: sweep the product of these.")] = None,
    project: o.Project = None,
    strict: o.Strict = False,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Every job in every scenario under every set, or every case's model."""
    from councilsim.cli.inputs import ChainOptions, cases_for, chosen_scenario, narrowed, only_set
    from councilsim.cli.output import Printer
    from councilsim.council.council import Council
    from councilsim.council.overrides import as_overrides
    from councilsim.council.spec import TIERS
    from councilsim.matrix.matrix import Matrix
    from councilsim.verbs import as_council

    printer = Printer(format, output, policy, overrides, cases, project)
    loaded = ChainOptions(project, strict).load(policy, rev)
    given = cases_for(loaded, overrides, cases)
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


@app.command()
def explain(
    words: Annotated[list[str], Argument(metavar="[POLICY] JOB SCENARIO | POLICY KEY=VALUE...")],
    policy: o.PolicyOption = None,
    overrides: o.Overrides = None,
    override_set: o.Set = None,
    rev: o.Rev = None,
    project: o.Project = None,
    strict: o.Strict = False,
    capabilities: o.Capabilities = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """What every layer offered one job, context or request, and what won."""
    from councilsim.cli.inputs import ChainOptions, cases_for
    from councilsim.cli.output import Printer
    from councilsim.council.council import Council

    if policy is None and words[0].lower().endswith(POLICY_SUFFIXES):
        policy, *words = words
    printer = Printer(format, output, policy, overrides, project, capabilities)
    loaded = ChainOptions(project, strict, capabilities).load(policy, rev)
    given = cases_for(loaded, overrides, None)
    if not isinstance(loaded, Council):
        answer = loaded.explain(_pairs(words))
    elif len(words) == 2:
        answer = loaded.explain(words[0], words[1], given, override_set)
    else:
        raise InputError("a council explains a job in a scenario, as in: councilsim explain round-report codex-only")
    facts = {key: value for key, value in vars(answer).items() if key not in ("ladder", "matching")}
    record = {"decision": answer.decision} if hasattr(answer, "decision") else {}
    printer.print(answer, details=lambda: {"summary": answer.summary} | facts | record)


def _pairs(words: list[str]) -> dict[str, str]:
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


@app.command()
def seats(
    policy: o.Policy = None,
    overrides: o.Overrides = None,
    omp: Annotated[bool, Option("--omp", help="The hosts have OMP.")] = False,
    loss: Annotated[bool, Option("--loss", help="Show what changes when a host loses a harness.")] = False,
    rev: o.Rev = None,
    override_set: o.Set = None,
    scenario: o.Scenario = None,
    installed: o.Installed = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """What really runs on each host."""
    from councilsim.cli.inputs import chosen_scenario, council_and_sets, narrowed
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, overrides)
    council, sets = council_and_sets("seats", policy, overrides, rev, override_set)
    scenario, omp = (
        chosen_scenario(council, scenario, installed),
        omp or "omp" in (installed or "").split(","),
    )
    frame = (
        council.provider_loss(sets, scenario, omp) if loss else narrowed(council.seats(sets, omp), scenario=scenario)
    )
    printer.print(narrowed(frame, override_set=override_set))


@app.command()
def crossings(
    policy: o.Policy = None,
    overrides: o.Overrides = None,
    beside: Annotated[
        str | None, Option(metavar="JOB", help="The heavy job to compare with. Default: the anchor.")
    ] = None,
    disagreeing: Annotated[bool, Option("--disagreeing", help="Only rows where the flag is wrong.")] = False,
    rev: o.Rev = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Which light jobs cross harnesses, by the trace's flag and in fact."""
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer

    printer = Printer(format, output, policy, overrides)
    council, sets = council_and_sets("crossings", policy, overrides, rev)
    frame = council.crossings(sets, beside)
    printer.print(frame[frame["disagrees"]] if disagreeing else frame)


@app.command()
def catalogue(
    policy: o.Policy = None,
    rev: o.Rev = None,
    project: o.Project = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """A council's jobs, a matrix's rules, or a chain's profiles."""
    from councilsim.cli.output import Printer
    from councilsim.formats.load import load

    Printer(format, output, policy, project).print(load(policy, rev, project=project).catalogue())


@app.command()
def edit(
    policy: o.Policy = None,
    add_job: Annotated[list[str] | None, Option(metavar="'JOB TIER'", help="Add a job.")] = None,
    pick: Annotated[list[str] | None, Option(metavar="'JOB SCENARIO MODEL EFFORT'", help="Set a pick.")] = None,
    retire: Annotated[list[str] | None, Option(metavar="'MODEL SUCCESSOR'", help="Retire a model.")] = None,
    remove_job: Annotated[list[str] | None, Option(metavar="JOB", help="Remove a job.")] = None,
    *,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="A council (.yaml, .json) or a .patch.")],
) -> None:
    """Write a copy of a council with what-if edits, or a patch for its TypeScript."""
    from councilsim.cli.inputs import council_and_sets
    from councilsim.cli.output import Printer
    from councilsim.draft import patch
    from councilsim.formats.load import save

    printer = Printer(None, output, policy)
    council, _ = council_and_sets("edit", policy)
    edits = (
        ("with_job", add_job, 2),
        ("with_pick", pick, 4),
        ("retire", retire, 2),
        ("without_job", remove_job, 1),
    )
    for method, given, count in edits:
        for text in given or ():
            if len(words := text.split()) != count:
                raise InputError(f"{text!r} should be {count} words. See councilsim edit --help.")
            council = getattr(council, method)(*words)
    if output.endswith((".patch", ".diff")):
        printer.write(patch(council))
    else:
        save(council, output)

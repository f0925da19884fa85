"""Commands about a council's tables and seats."""

import click

from councilsim.core.command import Call, Takes, command, switch
from councilsim.core.options import Options
from councilsim.policies.council.commands.inputs import COUNCIL_AND_SETS, council_of
lazy from councilsim.policies.council.choices import Choice
lazy from councilsim.policies.council.draft import CouncilDraft


@command(
    COUNCIL_AND_SETS | Takes.PRINTING,
    switch("--omp", "The hosts have OMP."),
    switch("--loss", "Show what changes when a host loses a harness."),
)
def seats(call: Call, omp: bool, loss: bool) -> None:
    """What really runs on each host."""
    council = council_of(call, "seats")
    choice = Choice.of(council, call.options())
    sets = choice.sets_among(call.cases())
    has_omp = omp or "omp" in choice.installed
    frame = council.provider_loss(sets, choice.scenario, has_omp) if loss else council.seats(sets, has_omp)
    call.print(choice.rows_of(frame))


@command(
    COUNCIL_AND_SETS | Takes.PRINTING,
    click.Option(["--beside"], metavar="JOB", help="The heavy job to compare with. Default: the anchor."),
    switch("--disagreeing", "Only rows where the flag is wrong."),
)
def crossings(call: Call, beside: str | None, disagreeing: bool) -> None:
    """Which light jobs cross harnesses, by the trace's flag and in fact."""
    frame = council_of(call, "crossings").crossings(call.cases(), beside)
    if disagreeing:
        frame = frame[frame["disagrees"]]
    call.print(frame)


def edit(draft: CouncilDraft, options: Options) -> CouncilDraft:
    """The draft with the edits that the options of `councilsim edit` ask for."""
    for job, tier in options.get("add_job") or ():
        draft = draft.with_job(job, tier)
    for job, scenario, model, effort in options.get("pick") or ():
        draft = draft.with_pick(job, scenario, model, effort, options.get("override_set"))
    for model, successor in options.get("retire") or ():
        draft = draft.retire(model, successor)
    for job in options.get("remove_job") or ():
        draft = draft.without_job(job)
    return draft


COMMANDS = (seats, crossings)

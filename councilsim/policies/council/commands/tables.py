"""Commands about a council's tables and seats."""

from collections.abc import Sequence

import click

from councilsim.core.command import Call, Takes, command, output_file, switch
from councilsim.policies.council.commands.inputs import COUNCIL_AND_SETS, council_of


@command(
    COUNCIL_AND_SETS | Takes.PRINTING,
    switch("--omp", "The hosts have OMP."),
    switch("--loss", "Show what changes when a host loses a harness."),
)
def seats(call: Call, omp: bool, loss: bool) -> None:
    """What really runs on each host."""
    from councilsim.policies.council.choices import Choice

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


@command(
    Takes.POLICY,
    click.Option(["--add-job"], nargs=2, multiple=True, metavar="JOB TIER", help="Add a job."),
    click.Option(["--pick"], nargs=4, multiple=True, metavar="JOB SCENARIO MODEL EFFORT", help="Set a pick."),
    click.Option(["--retire"], nargs=2, multiple=True, metavar="MODEL SUCCESSOR", help="Retire a model."),
    click.Option(["--remove-job"], multiple=True, metavar="JOB", help="Remove a job."),
    output_file("A council (.yaml, .json) or a .patch."),
    writes=("output",),
)
def edit(
    call: Call,
    add_job: Sequence[Sequence[str]],
    pick: Sequence[Sequence[str]],
    retire: Sequence[Sequence[str]],
    remove_job: Sequence[str],
    output: str,
) -> None:
    """Write a copy of a council with what-if edits, or a patch for its TypeScript."""
    from councilsim.io.documents import write_document
    from councilsim.io.files import write_text
    from councilsim.policies.council.verbs import patch

    council = council_of(call, "edit")
    for job, tier in add_job:
        council = council.with_job(job, tier)
    for job, scenario, model, effort in pick:
        council = council.with_pick(job, scenario, model, effort)
    for model, successor in retire:
        council = council.retire(model, successor)
    for job in remove_job:
        council = council.without_job(job)
    if output.endswith((".patch", ".diff")):
        write_text(output, patch(council))
    else:
        write_document(council.as_document(), output)


COMMANDS = (seats, crossings, edit)

"""Commands about recorded calls."""

import click

from councilsim.core.command import Call, Takes, command
from councilsim.policies.council.commands.inputs import COUNCIL_AND_SETS, council_of

LEDGER = click.Argument(["ledger"])
SINCE = click.Option(["--since"], metavar="DATE", help="Leave out earlier calls of Rennet's benchmarks.jsonl. In UTC.")


@command(
    COUNCIL_AND_SETS | Takes.PRINTING,
    LEDGER,
    click.Option(
        ["--min-compared"],
        metavar="SHARE",
        default="90%",
        show_default=True,
        help="The share of model calls that must be compared for a safe outcome, such as 0.5 or 50%.",
    ),
    SINCE,
    reads=("ledger",),
)
def replay(call: Call, ledger: str, min_compared: str, since: str | None) -> None:
    """Whether recorded calls followed the council."""
    from councilsim.policies.council.ledger import verbs

    result = verbs.replay(
        ledger,
        council=council_of(call, "a replay"),
        scenario=call.options().get("scenario"),
        overrides=call.cases(),
        min_compared=min_compared,
        since=since,
    )
    call.print(result)
    if not result.ok:
        call.fail()


@command(
    Takes.POLICY | Takes.PRINTING,
    LEDGER,
    SINCE,
    click.Option(["--save"], metavar="FILE", help="Also write the workload with the measured figures."),
    reads=("ledger",),
    writes=("save",),
)
def measure(call: Call, ledger: str, since: str | None, save: str | None) -> None:
    """A workload's failure rates and tokens, from recorded calls."""
    from councilsim.io.documents import write_document
    from councilsim.policies.council.ledger import verbs

    result = verbs.measure(
        ledger,
        workload=call.options().get("workload"),
        council=council_of(call, "measuring"),
        since=since,
    )
    if save is not None:
        write_document(result.workload().as_document(), save)
    call.print(result)


COMMANDS = (replay, measure)

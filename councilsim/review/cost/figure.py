"""The figure of what a month costs, before and after a change."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FuncFormatter

from councilsim.core.errors import InputError
from councilsim.core.frames import records
from councilsim.core.words import round_dollars
from councilsim.render.canvas import FONT_SIZE, axes_for, plain
from councilsim.render.colours import BLUE, FAINT_INK, GREY, INK, RED
from councilsim.review.cost.change import CostChange
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.words import calls_in_words, cost_in_words

MOST_SCENARIOS = 16
BAR = 0.36


def monthly_cost(result: object, ax: Axes | None = None) -> Figure | SubFigure:
    """Draw what a month costs in each scenario, with no overrides. For a change, there is a bar before and one after.

    Args:
        result: A `cs.cost`, or a `cs.diff` that was given traffic.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The matplotlib figure.

    Example:
        >>> cs.figures.monthly_cost(cs.load_project("data/router").cost())
        <Figure: What a month costs, data ...>
    """
    priced = getattr(result, "cost", result)
    if isinstance(priced, CostChange):
        sides = {"before": priced.before, "after": priced.after}
    elif isinstance(priced, Cost):
        sides = {"": priced}
    else:
        raise InputError(
            f"expected a cost, not {type(result).__name__}. Pass cs.cost(...), or cs.diff(..., traffic=...)."
        )

    totals = {side: _shown_totals(cost) for side, cost in sides.items()}
    service = list(sides.values())[-1].bill.service
    scenarios = _worst_scenarios(list(totals.values())[-1])
    title = "What a month costs, before and after" if len(sides) > 1 else "What a month costs"
    height = 1.1 + (0.32 * len(sides) + 0.08) * len(scenarios)
    ax = axes_for(ax, pd.concat(totals.values()), title, 8.5, height)

    largest = max(frame["priced_cost"].max() for frame in totals.values()) or 1.0
    for number, (side, frame) in enumerate(totals.items()):
        offset = (number - (len(sides) - 1) / 2) * BAR * 1.1
        colour = GREY if side == "before" else BLUE
        for row in records(frame[frame["scenario"].isin(scenarios)]):
            _draw_bar(ax, scenarios.index(row["scenario"]) + offset, row, colour, side, is_alone=len(sides) == 1)

    ax.set(xlim=(0, largest * 1.6), ylim=(len(scenarios) - 0.45, -0.55))
    ax.set_yticks(range(len(scenarios)), [plain(service.scenarios[name], 36) for name in scenarios])
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= largest * 1.1])
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: plain(round_dollars(value).removesuffix(".00"))))
    ax.tick_params(axis="y", length=0)
    left_out = len(list(totals.values())[-1]) - len(scenarios)
    note = f" The {left_out:,} mildest scenarios are left out." if left_out else ""
    ax.set_xlabel(
        f"US dollars, if a scenario lasted the whole month.{note}", fontsize=FONT_SIZE - 1, color=FAINT_INK, loc="left"
    )
    return ax.figure


def _shown_totals(cost: Cost) -> pd.DataFrame:
    totals = cost.totals()
    is_shown = (totals["override_set"].cat.codes == 0) & ~totals["scenario"].isin(cost.bill.service.not_shown)
    return totals[is_shown]


def _worst_scenarios(totals: pd.DataFrame) -> list[str]:
    """The usual scenario, and then the worst."""
    others = totals.iloc[1:].sort_values(["unserved_calls", "priced_cost"], ascending=False, kind="stable")
    return [totals["scenario"].iloc[0], *others["scenario"].tolist()][:MOST_SCENARIOS]


def _draw_bar(ax: Axes, place: float, row: dict[str, Any], colour: str, side: str, is_alone: bool) -> None:
    ax.barh(place, row["priced_cost"], BAR * (1.7 if is_alone else 1), color=colour)
    text = f"{side} {cost_in_words(row['priced_cost'], row['unpriced_calls'])}".strip()
    style: dict[str, Any] = {"fontsize": FONT_SIZE - 1, "va": "center", "textcoords": "offset points", "xytext": (4, 0)}
    label = ax.annotate(plain(text), (row["priced_cost"], place), color=FAINT_INK if side == "before" else INK, **style)
    if row["unserved_calls"]:
        # A short bar must not pass for a saving.
        ax.annotate(
            f"✕ {calls_in_words(row['unserved_calls'])} not served", (1, 0.5), xycoords=label, color=RED, **style
        )

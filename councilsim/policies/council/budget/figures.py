"""Figures of calls, refusals and cost."""

from itertools import cycle
from math import ceil
from textwrap import fill
from typing import Any, NamedTuple, cast

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from councilsim.core.errors import InputError
from councilsim.core.frames import frame_with, one_of, records
from councilsim.core.words import counted, dollars, first_few, percent
from councilsim.policies.council.budget.budget import Budget
from councilsim.policies.council.budget.columns import KEYS
from councilsim.policies.council.budget.simulate import CALL_RESULTS, Simulation
from councilsim.policies.council.rules.spec import DEGRADED
from councilsim.render.canvas import FONT_SIZE, add_key, axes_for, plain
from councilsim.render.colours import BLUE, GREY, INK, RED, model_colour

FAILED_HATCH = "xxx"
# More bars than this, or a bar with a smaller chance, would have no room for a label.
MOST_LABELLED_BARS = 16
SMALLEST_LABELLED_CHANCE = 0.005


class _LineStyle(NamedTuple):
    marker: str
    dashes: str
    colour: str


LINE_STYLES = (
    _LineStyle("o", "-", INK),
    _LineStyle("s", "--", "#AA3377"),
    _LineStyle("^", ":", "#228833"),
    _LineStyle("D", "-.", "#4477AA"),
)


def allowance(frame: Budget | Simulation | pd.DataFrame, ax: Axes | None = None) -> Figure:
    """How the allowance is spent, with a row for each step. Each gated call takes the next place under the ceiling.

    Args:
        frame: A `cs.budget` with one ceiling, for the average run in the scenario with the most harnesses. Or a
            `cs.simulate` of one run, or one run's rows of its frame.
        ax: Axes to draw on. By default, a new figure's.

    Example:
        >>> cs.figures.allowance(cs.simulate(cs.load(), "data/review.yaml", seed=7))
        <Figure: One run spends 12 of its 12 calls, and chat is refused, data ...>
    """
    if isinstance(frame, Budget):
        return _average_allowance(frame, ax)
    what_to_pass = "cs.simulate(...), or one run's rows of its frame"
    events = one_of(frame_with(frame, ("step", "result", "spent", "model", "gated", "ceiling"), what_to_pass), "run")
    if events.empty:
        raise InputError(f"the frame has no rows. Pass {what_to_pass}.")
    rows = records(events)
    model_of_step = {row["step"]: row["model"] or "no model" for row in rows}
    height = 1.2 + 0.28 * max(len(model_of_step), 5)
    ax = axes_for(ax, events, _title_of_run(rows), 9, height)
    for place, step in enumerate(model_of_step):
        _draw_step(ax, place, events[events["step"] == step])
    labels = [plain(f"{step}: {model}", 56) for step, model in model_of_step.items()]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    _draw_allowance_axis(ax, rows[0]["ceiling"], spent=rows[-1]["spent"])

    called = [row["model"] for row in rows if row["result"] in CALL_RESULTS]
    key: dict[str, str | Patch] = {model: model_colour(model) for model in called}
    if any(row["result"] == "failed" for row in rows):
        key["failed attempt"] = Patch(facecolor=GREY, edgecolor="white", hatch=FAILED_HATCH)
    add_key(ax, key)
    return _figure_of(ax)


def _title_of_run(rows: list[dict[str, Any]]) -> str:
    spent = rows[-1]["spent"]
    ceiling = rows[0]["ceiling"]
    calls = counted(spent, "call") if ceiling is None else f"{spent} of its {counted(ceiling, 'call')}"
    refused = list(dict.fromkeys(row["step"] for row in rows if row["result"] == "refused"))
    if not refused:
        return f"One run spends {calls}"
    return f"One run spends {calls}, and {first_few(refused, 2)} {'is' if len(refused) == 1 else 'are'} refused"


def _average_allowance(budget: Budget, ax: Axes | None) -> Figure:
    steps = _of_one_host(budget, budget.steps(), "steps()")
    rows = records(steps)
    is_gated = [step.gated for step in budget.plan.steps]
    total = sum(row["expected_calls"] for row, gated in zip(rows, is_gated) if gated)
    ceiling = rows[0]["ceiling"]
    title = f"A run spends {total:.1f} calls on average" + ("" if ceiling is None else f", of its {ceiling:,}")
    ax = axes_for(ax, steps, title, 9, 1.2 + 0.28 * max(len(rows), 5))

    spent = 0.0
    for place, (row, gated) in enumerate(zip(rows, is_gated)):
        calls = row["expected_calls"] if gated else 0
        ax.barh(place, calls, left=spent, color=model_colour(row["model"] or ""), edgecolor="white")
        spent += calls
        words = f"{row['expected_calls']:.1f}" + ("" if gated else " ungated")
        is_refused = row["p_refused"] >= SMALLEST_LABELLED_CHANCE
        if is_refused:
            words += f", refused in {percent(row['p_refused'])} of runs"
        background = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(
            spent + 0.12,
            place,
            words,
            va="center",
            fontsize=FONT_SIZE - 1,
            color=RED if is_refused else INK,
            bbox=background,
        )
    ax.set_yticks(range(len(rows)), [plain(f"{row['step']}: {row['model'] or 'no model'}", 56) for row in rows])
    ax.set_ylim(len(rows) - 0.4, -0.6)
    _draw_allowance_axis(ax, ceiling, spent=ceil(spent))
    return _figure_of(ax)


def _draw_step(ax: Axes, place: int, events: pd.DataFrame) -> None:
    """A bar for each of one step's gated calls, and then a note of what the bars do not show."""
    rows = records(events)
    calls = [row for row in rows if row["result"] in CALL_RESULTS]
    gated_calls = [call for call in calls if call["gated"]]
    for call in gated_calls:
        hatch = FAILED_HATCH if call["result"] == "failed" else ""
        ax.barh(place, 1, left=call["spent"] - 1, color=model_colour(call["model"]), edgecolor="white", hatch=hatch)

    last = rows[-1]
    notes = []
    if calls and not gated_calls:
        notes.append(f"{len(calls)} ungated")
    if last["result"] != "succeeded":
        notes.append(last["result"])
    colour = RED if last["result"] == "refused" else "#555555"
    ax.text(last["spent"] + 0.12, place, ", ".join(notes), va="center", fontsize=FONT_SIZE - 1, color=colour)


def _draw_allowance_axis(ax: Axes, ceiling: int | None, spent: int) -> None:
    end = spent
    # A ceiling far beyond what was spent would squash the bars, so it is only named.
    if ceiling is not None and ceiling <= 3 * max(spent, 10):
        end = ceiling
        ax.axvline(ceiling, color=INK, linestyle="--", linewidth=1, zorder=0)
        ax.text(ceiling, -0.45, " ceiling", va="top", fontsize=FONT_SIZE - 1, color=INK)
    ax.set_xlim(0, end * 1.25 + 1.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    limit = "with no ceiling" if ceiling is None else f"of {ceiling:,}"
    _label_axes(ax, f"allowance spent, {limit}")


def call_distribution(frame: Budget | pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The chance of each number of calls in a run, as bars.

    Args:
        frame: The rows of a budget's `distribution()` for one set, scenario and ceiling. Or a `cs.budget` with one
            ceiling and at most one override set, which is drawn for the scenario with the most harnesses.
        ax: Axes to draw on. By default, a new figure's.

    Example:
        >>> cs.figures.call_distribution(cs.budget(cs.load()))
        <Figure: Calls in a run (both), data ...>
    """
    what_to_pass = "cs.budget(...), or the rows of its distribution() for one set, scenario and ceiling"
    title = "Calls in a run"
    if isinstance(frame, Budget):
        title += f" ({_fullest_scenario(frame)})"
        frame = _of_one_host(frame, frame.distribution(), "distribution()")
    rows = one_of(frame_with(frame, ("calls", "probability"), what_to_pass), *KEYS)
    ax = axes_for(ax, rows, title, 6.5, 2.8)
    bars = ax.bar(rows["calls"], rows["probability"], color=BLUE)
    if len(rows) and rows["calls"].max() - rows["calls"].min() < MOST_LABELLED_BARS:
        labels = [percent(chance) if chance >= SMALLEST_LABELLED_CHANCE else "" for chance in rows["probability"]]
        ax.bar_label(bars, labels, fontsize=FONT_SIZE - 1)
    ax.margins(y=0.12)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    _label_axes(ax, "calls", "share of runs")
    return _figure_of(ax)


def refusals(frame: Budget | pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The chance of a refusal under each ceiling, with a line for each scenario. Equal lines are drawn as one.

    Args:
        frame: A `cs.budget` with many ceilings and at most one override set, or one set's rows of its frame.
        ax: Axes to draw on. By default, a new figure's.

    Example:
        >>> cs.figures.refusals(cs.budget(cs.load(), ceilings=range(15)))
        <Figure: Runs refused a call, by ceiling, data ...>
    """
    what_to_pass = "cs.budget(..., ceilings=...), or one set's rows of its frame"
    if isinstance(frame, Budget):
        frame = _of_one_set(frame, frame.frame(), "frame()")
    rows = one_of(frame_with(frame, ("scenario", "ceiling", "p_refused"), what_to_pass), "override_set")
    rows = rows.dropna(subset="ceiling").sort_values("ceiling", kind="stable")
    ax = axes_for(ax, rows, "Runs refused a call, by ceiling", 7.5, 3)

    # The points of each distinct line, with the scenarios that have it.
    scenarios_of: dict[tuple[tuple[int, float], ...], list[str]] = {}
    for scenario, group in rows[rows["scenario"] != DEGRADED].groupby("scenario", observed=True):
        points = tuple(zip(group["ceiling"], group["p_refused"].round(12)))
        scenarios_of.setdefault(points, []).append(str(scenario))
    lines = []
    for points, style in zip(scenarios_of, cycle(LINE_STYLES)):
        ceilings, chances = zip(*points)
        lines += ax.plot(ceilings, chances, marker=style.marker, linestyle=style.dashes, color=style.colour, ms=4)
    labels = [plain(", ".join(scenarios)) for scenarios in scenarios_of.values()]
    ax.legend(lines, labels, frameon=False, fontsize=FONT_SIZE)
    ax.set_ylim(-0.03, 1.03)
    ax.grid(axis="y", color="#EEEEEE")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    _label_axes(ax, "ceiling", "share of runs")
    return _figure_of(ax)


def cost_by_model(frame: Budget | pd.DataFrame, ax: Axes | None = None) -> Figure:
    """The expected cost of a run, with a bar for each model, above the assumptions that it rests on.

    Args:
        frame: The rows of a budget's `calls_by("model")` for one set, scenario and ceiling. Or a `cs.budget` with one
            ceiling and at most one override set, which is drawn for the scenario with the most harnesses.
        ax: Axes to draw on. By default, a new figure's.

    Example:
        >>> cs.figures.cost_by_model(cs.budget(cs.load(), "data/review.yaml"))
        <Figure: Expected cost of a run, by model (both), data ...>
    """
    what_to_pass = 'cs.budget(...), or the rows of its calls_by("model") for one set, scenario and ceiling'
    title = "Expected cost of a run, by model"
    if isinstance(frame, Budget):
        title += f" ({_fullest_scenario(frame)})"
        frame = _of_one_host(frame, frame.calls_by("model"), 'calls_by("model")')
    totals = frame_with(frame, ("model", "expected_calls", "expected_cost"), what_to_pass)
    if "assumptions" not in totals.attrs:
        raise InputError('a cost is shown with its assumptions. Pass the frame from Budget.calls_by("model").')
    rows = records(one_of(totals, *KEYS).sort_values("expected_cost", ascending=False))
    note = fill("Assumed: " + " ".join(totals.attrs["assumptions"]), 100)
    height = 1.3 + 0.32 * len(rows) + 0.13 * note.count("\n")
    ax = axes_for(ax, totals, title, 7.5, height)

    # An unknown cost has no bar, and its label says so.
    costs = [row["expected_cost"] or 0 for row in rows]
    bars = ax.barh(range(len(rows)), costs, color=[model_colour(row["model"]) for row in rows])
    labels = [plain(f"{dollars(row['expected_cost'])} for {row['expected_calls']:.1f} calls") for row in rows]
    ax.bar_label(bars, labels, padding=4, fontsize=FONT_SIZE - 1)
    ax.set_yticks(range(len(rows)), [plain(row["model"]) for row in rows])
    ax.set_xlim(0, max(costs, default=0) * 1.35 or 1)
    ax.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    ax.set_xlabel("US dollars\n" + note.replace("$", r"\$"), fontsize=FONT_SIZE - 2, loc="left", color="#444444")
    return _figure_of(ax)


def _fullest_scenario(budget: Budget) -> str:
    return budget.plan.layers.tables.spec.fullest_scenario


def _of_one_set(budget: Budget, frame: pd.DataFrame, method: str) -> pd.DataFrame:
    """Of the frame from a budget's `method`, the rows of its only override set, or of the defaults if it has none."""
    given = budget.plan.layers.overrides.sets
    if len(given) > 1:
        raise InputError(
            f"this figure shows one override set, and the budget has {len(given):,}. "
            f"Pass one set's rows of its {method}, chosen with .query()."
        )
    return frame[frame["override_set"] == given[0]] if len(given) else frame


def _of_one_host(budget: Budget, frame: pd.DataFrame, method: str) -> pd.DataFrame:
    """The same, in the scenario with the most harnesses, which is also what `cs.simulate` takes by default."""
    if len(budget.ceilings) > 1:
        raise InputError(
            f"this figure shows one ceiling, and the budget has {len(budget.ceilings):,}. "
            f"Pass the rows of its {method} for one set, scenario and ceiling, chosen with .query()."
        )
    rows = _of_one_set(budget, frame, method)
    return rows[rows["scenario"] == _fullest_scenario(budget)]


def _label_axes(ax: Axes, x: str, y: str = "") -> None:
    ax.set_xlabel(x, fontsize=FONT_SIZE)
    ax.set_ylabel(y, fontsize=FONT_SIZE)


def _figure_of(ax: Axes) -> Figure:
    """The whole figure, even if the axes are in a part of it."""
    return cast("Figure", ax.get_figure(root=True))

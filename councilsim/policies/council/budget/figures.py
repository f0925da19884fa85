"""Figures of calls, refusals and cost."""

from itertools import cycle
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from councilsim.core.errors import InputError
from councilsim.core.frames import one_of, records
from councilsim.core.words import dollars, percent
from councilsim.render.canvas import FONT_SIZE, add_key, axes_for, plain
from councilsim.render.colours import BLUE, GREY, INK, RED, model_colour

ONE_HOST = ("override_set", "scenario", "ceiling")
LINES = (("o", "-", INK), ("s", "--", "#AA3377"), ("^", ":", "#228833"), ("D", "-.", "#4477AA"))


def _label(ax: Axes, x: str, y: str = "") -> None:
    ax.set_xlabel(x, fontsize=FONT_SIZE)
    ax.set_ylabel(y, fontsize=FONT_SIZE)


def allowance(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """One simulated run: each call takes the next place in the shared allowance."""
    events = records(one_of(frame, "run"))
    steps = list(dict.fromkeys(event["step"] for event in events))
    ceiling, spent = events[0]["ceiling"], events[-1]["spent"]
    ax = axes_for(ax, frame, "One simulated run uses up its allowance", 9, 1.2 + 0.28 * max(len(steps), 5))
    for row, step in enumerate(steps):
        own = [event for event in events if event["step"] == step]
        calls = [event for event in own if event["result"] in ("succeeded", "failed")]
        for call in (call for call in calls if call["gated"]):
            hatch = "xxx" * (call["result"] == "failed")
            ax.barh(row, 1, left=call["spent"] - 1, color=model_colour(call["model"]), edgecolor="white", hatch=hatch)
        notes = [f"{len(calls)} ungated"] * bool(calls and not calls[0]["gated"])
        notes += [own[-1]["result"]] * (own[-1]["result"] != "succeeded")
        colour = RED if own[-1]["result"] == "refused" else "#555555"
        ax.text(own[-1]["spent"] + 0.12, row, ", ".join(notes), va="center", fontsize=FONT_SIZE - 1, color=colour)
    end = spent if ceiling is None or ceiling > 3 * max(spent, 10) else ceiling
    if end == ceiling:
        ax.axvline(ceiling, color=INK, linestyle="--", linewidth=1)
    ax.set(xlim=(0, end * 1.1 + 1.5), ylim=(len(steps) - 0.4, -0.6))
    models = {event["step"]: event["model"] or "no model" for event in events}
    ax.set_yticks(range(len(steps)), [plain(f"{step}: {models[step]}", 56) for step in steps])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _label(ax, "allowance spent" + (", with no ceiling" if ceiling is None else f", of {ceiling:,}"))
    key: dict[str, Any] = {
        e["model"]: model_colour(e["model"]) for e in events if e["result"] in ("succeeded", "failed")
    }
    add_key(ax, key | {"failed attempt": Patch(facecolor=GREY, edgecolor="white", hatch="xxx")})
    return ax.figure


def call_distribution(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """`Budget.distribution()` for one set, scenario and ceiling."""
    ax = axes_for(ax, one_of(frame, *ONE_HOST), "Calls in a run", 6.5, 2.8)
    bars = ax.bar(frame["calls"], frame["probability"], color=BLUE)
    if len(frame) and frame["calls"].max() - frame["calls"].min() < 16:
        ax.bar_label(bars, [percent(p) if p >= 0.005 else "" for p in frame["probability"]], fontsize=FONT_SIZE - 1)
    ax.margins(y=0.12)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    _label(ax, "calls", "share of runs")
    return ax.figure


def refusals(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """`Budget.frame()` for one set and many ceilings: a line for each scenario, with equal ones joined."""
    frame = one_of(frame, "override_set").dropna(subset="ceiling").sort_values("ceiling", kind="stable")
    ax = axes_for(ax, frame, "Runs refused a call, by ceiling", 7.5, 3)
    lines: dict[tuple[tuple[int, float], ...], list[str]] = {}
    for scenario, rows in frame[frame["scenario"] != "degraded"].groupby("scenario", observed=True):
        lines.setdefault(tuple(zip(rows["ceiling"], rows["p_refused"].round(12))), []).append(str(scenario))
    drawn = [
        ax.plot(*zip(*points), marker=marker, linestyle=style, color=colour, markersize=4)[0]
        for points, (marker, style, colour) in zip(lines, cycle(LINES))
    ]
    ax.legend(drawn, [plain(", ".join(names)) for names in lines.values()], frameon=False, fontsize=FONT_SIZE)
    ax.set_ylim(-0.03, 1.03)
    ax.grid(axis="y", color="#EEEEEE")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    _label(ax, "ceiling", "share of runs")
    return ax.figure


def cost_by_model(frame: pd.DataFrame, ax: Axes | None = None) -> Any:
    """`Budget.calls_by("model")` for one set, scenario and ceiling, above its assumptions."""
    if "assumptions" not in frame.attrs:
        raise InputError('a cost is shown with its assumptions. Pass the frame from Budget.calls_by("model").')
    rows = records(one_of(frame, *ONE_HOST).sort_values("expected_cost", ascending=False))
    note = fill("Assumed: " + " ".join(frame.attrs["assumptions"]), 100)
    ax = axes_for(ax, frame, "Expected cost of a run, by model", 7.5, 1.3 + 0.32 * len(rows) + 0.13 * note.count("\n"))
    costs = [row["expected_cost"] or 0 for row in rows]
    bars = ax.barh(range(len(rows)), costs, color=[model_colour(row["model"]) for row in rows])
    labels = [plain(f"{dollars(row['expected_cost'])} for {row['expected_calls']:.1f} calls") for row in rows]
    ax.bar_label(bars, labels, padding=4, fontsize=FONT_SIZE - 1)
    ax.set_yticks(range(len(rows)), [plain(row["model"]) for row in rows])
    ax.set(xlim=(0, max(costs, default=0) * 1.35 or 1), ylim=(max(len(rows), 1) - 0.5, -0.5))
    ax.set_xlabel("US dollars\n" + note.replace("$", r"\$"), fontsize=FONT_SIZE - 2, loc="left", color="#444444")
    return ax.figure

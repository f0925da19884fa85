"""A report's first screen, which is enough to decide from."""

from collections.abc import Iterator, Sequence

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Items, Tile, Tiles, Verdict
from councilsim.core.findings import DEFAULTS, ERROR, WARNING
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted, first_few
from councilsim.review.cost.cost import Cost
from councilsim.review.diff import SAFE, TONES, UNKNOWN, Diff
from councilsim.review.diff_view import move_lines
from councilsim.review.findings import Findings
from councilsim.review.model_checks import MODEL_RETIRED

MOST_MOVES = 4


def about_a_change(diff: Diff) -> list[Block]:
    """The verdict and its reason, the numbers that matter, and the largest moves."""
    verdict = Verdict(
        diff.headline, TONES[diff.outcome], [_reason(diff), *_remedy(diff), *_other_findings(diff), *diff.notes]
    )
    if diff.is_quiet:
        return [verdict]
    lines = move_lines(diff.moves[:MOST_MOVES])
    if len(diff.moves) > MOST_MOVES:
        lines.append([f"{counted(len(diff.moves) - MOST_MOVES, 'smaller move')}: see The change."])
    lines += [[sentence] for sentence in (*diff.gate_edits[:2], *(diff.edits[:2] if not lines else ()))]
    return [verdict, Tiles(list(_tiles(diff))), *([Items(lines)] if lines else [])]


def _reason(diff: Diff) -> str:
    if diff.outcome == SAFE:
        return diff.reason
    if diff.outcome == UNKNOWN:
        return f"Nothing was found broken, but part of the change could not be checked. {diff.reason}"
    # Only what is the cause of the verdict is given as its reason.
    worst = diff.introduced.items[0]
    where = (diff.change.stopped_jobs() or {}).get(worst.subject)
    says_so_already = " stops " in worst.message
    return diff.reason if where is None or says_so_already else f"{worst.subject} stops {where}. {diff.reason}"


def _remedy(diff: Diff) -> list[str]:
    return [] if diff.ok else [f"Remedy: {diff.introduced.items[0].remedy}"]


def _other_findings(diff: Diff) -> list[str]:
    sentences = []
    others = Findings(diff.introduced.distinct().items[1:])
    if not diff.ok and len(others):
        sentences.append(f"Also new: {others.tally}.")
    if len(diff.existing):
        sentences.append(f"Already there before this change, and not counted: {diff.existing.distinct().tally}.")
    return [" ".join(sentences)] if sentences else []


def _tiles(diff: Diff) -> Iterator[Tile]:
    yield diff.change.moved_tile()
    stopped = diff.change.stopped_jobs()
    if stopped is None:
        errors = diff.introduced.distinct().count(ERROR)
        yield Tile("New errors", f"{errors:,}", tone=TONES[diff.outcome] if errors else "")
    elif stopped:
        job, where = next(iter(stopped.items()))
        note = f"{job}, {where}" if len(stopped) == 1 else first_few(stopped, 2)
        yield Tile("Work that stops", counted(len(stopped), "job"), note, "" if diff.ok else BAD)
    else:
        yield Tile("Work that stops", "None" if diff.outcome != UNKNOWN else "None seen")

    if (effects := diff.host_effects) is not None:
        missing = [host for host, misses in zip(effects.hosts, effects.misses.sum(axis=1)) if misses]
        note = f"an override hides it on {first_few(missing, 1)}" if missing else ""
        yield Tile(
            f"{effects.noun.capitalize()}s that miss a change", f"{len(missing):,} of {len(effects.hosts):,}", note
        )

    cost = diff.cost.largest_tile() if diff.cost is not None else diff.change.cost_tile(diff.budget)
    if cost is not None:
        yield cost


def about_a_policy(part: ReportPart, findings: Findings, cost: Cost | None) -> list[Block]:
    """Whether anything is wrong, the numbers that matter, and who runs what."""
    tiles = list(part.tiles)
    lines = list(part.summary)
    if any(finding.code == MODEL_RETIRED for finding in findings):
        lines.insert(0, "Some models are retired. Everything below counts them as if they still answered.")
    if cost is not None:
        tiles = [*(tile for tile in tiles if not tile.label.startswith("Cost")), cost.tile(DEFAULTS, None)]
        lines += cost.sentences[:2]
    return [_state_of(findings), *([Tiles(tiles)] if tiles else []), Items([[line] for line in lines])]


def _state_of(findings: Findings) -> Verdict:
    distinct = findings.distinct()
    if not (findings.count(ERROR) or findings.count(WARNING)):
        return Verdict("The checks found nothing wrong", GOOD, [])
    worst = findings.items[0]
    on_host = f" On {worst.override_set}." if worst.override_set else ""
    lines: Sequence[str] = [
        f"{worst.message}{on_host} See {worst.where}.",
        f"Remedy: {worst.remedy}",
        f"In all: {distinct.tally}.",
    ]
    if findings.count(ERROR):
        return Verdict("Something needs mending", BAD, lines)
    return Verdict("Nothing is broken, but some of it may surprise you", WARN, lines)

"""The best-ranked matching rule for many contexts at once.

A *shape* is the dimensions that a selector names. Shapes are packed into a few dense tables, each of which holds the
best rank for every combination of its dimensions' values. A shape with too many combinations gets a dense filter on
some of its dimensions, and the few contexts that pass are matched exactly.
"""

from collections.abc import Iterable, Sequence
from math import prod

import numpy as np

from councilsim.core.frames import code_type, group_ids, in_threads
from councilsim.core.precedence import Codes

Shape = tuple[int, ...]

TABLE_CELLS = (2**12, 2**20)
ALL_TABLES_CELLS = 2**26
PACKS_TRIED = 24
CHUNK = 2**17


def best_ranks(rules: Codes, contexts: Sequence[Codes], count: int) -> Codes:
    """`rules` is by dimension and rank, DEFAULT last. Each dimension of `contexts` has `count` codes."""
    sizes = (rules.max(axis=1) + 1).tolist()
    default, rank_type = rules.shape[1] - 1, code_type(rules.shape[1])

    def cells(shape: Iterable[int]) -> int:
        return prod(sizes[dimension] for dimension in shape)

    def cell_of(codes: Sequence[Codes] | Codes, shape: Shape) -> Codes:
        cell = codes[shape[0]].astype(np.int32)
        for dimension in shape[1:]:
            cell *= sizes[dimension]
            cell += codes[dimension]
        return cell

    # The largest dimension comes last in a table, where NumPy's loops are longest.
    order = np.argsort(sizes, kind="stable")
    shape_of, first = group_ids(((row > 0, 2) for row in rules), rules.shape[1])
    by_shape = np.split(np.argsort(shape_of, kind="stable"), np.cumsum(np.bincount(shape_of))[:-1])
    shapes = {tuple(order[rules[order, rank] > 0].tolist()): ranks for rank, ranks in zip(first, by_shape)}
    del shapes[()]
    room = int(np.clip(min(count, ALL_TABLES_CELLS // (len(shapes) + 1)), *TABLE_CELLS))

    packs: list[tuple[set[int], list[Shape]]] = []
    sparse = []
    for shape in sorted(shapes, key=cells, reverse=True):
        if cells(shape) > room and len(shape) > 1:
            sparse.append(shape)
        elif fits := [pack for pack in packs[-PACKS_TRIED:] if cells(pack[0].union(shape)) <= room]:
            dimensions, members = min(fits, key=lambda pack: cells(set(shape) - pack[0]))
            dimensions.update(shape)
            members.append(shape)
        else:
            packs.append((set(shape), [shape]))

    def dense_table(pack: tuple[set[int], list[Shape]]) -> tuple[Shape, Codes]:
        axes = tuple(dimension for dimension in order.tolist() if dimension in pack[0])
        table = np.full([sizes[dimension] for dimension in axes], default, rank_type)
        for shape in pack[1]:
            own = np.full(cells(shape), default, rank_type)
            np.minimum.at(own, cell_of(rules[:, shapes[shape]], shape), shapes[shape].astype(rank_type))
            np.minimum(table, own.reshape([sizes[d] if d in shape else 1 for d in axes]), out=table)
        return axes, table.ravel()

    # Shapes that share their largest dimensions share a filter.
    filtered: dict[Shape, list[Shape]] = {}
    for shape in sparse:
        axes = next(shape[n:] for n in range(len(shape)) if cells(shape[n:]) <= room or n == len(shape) - 1)
        filtered.setdefault(axes, []).append(shape)

    def exact_matches(axes: Shape) -> list[tuple[Codes, Codes]]:
        passes = np.zeros(cells(axes), bool)
        for shape in filtered[axes]:
            passes[cell_of(rules[:, shapes[shape]], axes)] = True
        rows = np.flatnonzero(passes.take(cell_of(contexts, axes)))
        passed = {d: contexts[d].take(rows) for shape in filtered[axes] for d in shape}
        matches = []
        for shape in filtered[axes]:
            # The rules go first, so a group's first row is its best rule, if it has one.
            ranks = shapes[shape]
            columns = ((np.concatenate([rules[d, ranks], passed[d]]), sizes[d]) for d in shape)
            group, leader = group_ids(columns, len(ranks) + len(rows))
            rule = leader.take(group[len(ranks) :])
            matched = np.flatnonzero(rule < len(ranks))
            matches.append((rows.take(matched), ranks.take(rule.take(matched))))
        return matches

    best = np.full(count, default, rank_type)
    tables = in_threads(dense_table, packs, count)

    def look_up_chunk(start: int) -> None:
        chunk, found = [codes[start : start + CHUNK] for codes in contexts], best[start : start + CHUNK]
        for axes, table in tables:
            np.minimum(found, table.take(cell_of(chunk, axes)), out=found)

    in_threads(look_up_chunk, range(0, count, CHUNK), count)
    for matches in in_threads(exact_matches, filtered, count):
        for rows, ranks in matches:
            best[rows] = np.minimum(best.take(rows), ranks)
    return best

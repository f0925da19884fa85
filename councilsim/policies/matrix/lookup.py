"""The rank of the best matching rule, for many contexts at once.

Dimensions are numbers here, and values are codes. A rule's *shape* is the dimensions that its selector names. A *cell*
is one combination of the values of some dimensions. There are two ways to find the rules of a shape that match:

- If the shape has few cells, a *dense table* holds the best rank for each. Shapes share a table while it stays small,
  so that each context is looked up only a few times.
- If it has too many, the shape is *sparse*. A small filter on some of its dimensions turns most contexts away, and
  those that pass are compared with its rules exactly.
"""

from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from councilsim.core.frames import code_type, group_ids, in_threads
from councilsim.core.precedence import Codes
from councilsim.policies.cases.table import positions_by_group
from councilsim.policies.matrix.rules import UNNAMED

# Dimensions, from the one with the fewest values to the one with the most.
Shape = tuple[int, ...]

# The room in one dense table. Between these bounds, it has no more cells than there are contexts to look up.
LEAST_TABLE_CELLS = 2**12
MOST_TABLE_CELLS = 2**20
ALL_TABLES_CELLS = 2**26
# How many of the latest packs a shape tries to join, so that packing does not take quadratic time.
PACKS_TRIED = 24
# Contexts go through the tables this many at a time, each chunk in a thread of its own.
CHUNK = 2**17


class _Pack(NamedTuple):
    """Shapes that share one dense table, and all their dimensions."""

    dimensions: set[int]
    shapes: list[Shape]


class _DenseTable(NamedTuple):
    """The best rank in each cell of the `axes`, flattened."""

    axes: Shape
    ranks: Codes


class _Matches(NamedTuple):
    """The positions of some contexts, and for each the rank of a rule that it matches."""

    rows: Codes
    ranks: Codes


class _CodedRules:
    """Selectors as codes, by dimension and rank, with the DEFAULT rule last."""

    def __init__(self, codes: Codes) -> None:
        rule_count = codes.shape[1]
        self.codes = codes
        self.default_rank = rule_count - 1
        self.rank_type = code_type(rule_count)
        # How many codes each dimension has.
        self.sizes: list[int] = (codes.max(axis=1) + 1).tolist()

        is_named = codes != UNNAMED
        shape_of_rule, _ = group_ids(((row, 2) for row in is_named), rule_count)
        self.ranks_by_shape: dict[Shape, Codes] = {}
        for ranks in positions_by_group(shape_of_rule):
            dimensions = np.flatnonzero(is_named[:, ranks[0]]).tolist()
            if dimensions:
                self.ranks_by_shape[self.as_shape(dimensions)] = ranks

    def as_shape(self, dimensions: Iterable[int]) -> Shape:
        """The dimensions in order. The largest comes last in a table, where NumPy's loops are then longest."""
        return tuple(sorted(dimensions, key=lambda dimension: (self.sizes[dimension], dimension)))

    def cell_count(self, dimensions: Iterable[int]) -> int:
        """How many cells some dimensions have."""
        return prod(self.sizes[dimension] for dimension in dimensions)

    def cells_of(self, codes: Sequence[Codes] | Codes, axes: Shape) -> Codes:
        """Each row's cell in a flattened table. `codes` are by dimension and row."""
        cells = codes[axes[0]].astype(np.int32)
        for dimension in axes[1:]:
            cells *= self.sizes[dimension]
            cells += codes[dimension]
        return cells

    def cells_of_rules(self, shape: Shape, axes: Shape) -> Codes:
        """The cell of each rule of a shape, in a flattened table over some of its dimensions."""
        return self.cells_of(self.codes[:, self.ranks_by_shape[shape]], axes)


def best_ranks(selectors: Codes, contexts: Sequence[Codes], count: int) -> Codes:
    """The rank of the best rule that matches each context.

    Args:
        selectors: The rules' codes, by dimension and rank, with the DEFAULT rule last.
        contexts: The contexts' codes, by dimension and row.
        count: How many contexts there are, which `contexts` cannot tell when there is no dimension.
    """
    rules = _CodedRules(selectors)
    room = min(count, ALL_TABLES_CELLS // (len(rules.ranks_by_shape) + 1))
    room = int(np.clip(room, LEAST_TABLE_CELLS, MOST_TABLE_CELLS))

    dense_shapes = []
    sparse_by_filter: dict[Shape, list[Shape]] = {}
    for shape in sorted(rules.ranks_by_shape, key=rules.cell_count, reverse=True):
        axes = _axes_that_fit(rules, shape, room)
        if axes == shape:
            dense_shapes.append(shape)
        else:
            sparse_by_filter.setdefault(axes, []).append(shape)

    tables = in_threads(lambda pack: _dense_table(rules, pack), _packed(rules, dense_shapes, room), count)
    best = _best_in_tables(rules, tables, contexts, count)

    def matches_behind(axes: Shape) -> list[_Matches]:
        return _sparse_matches(rules, axes, sparse_by_filter[axes], contexts)

    for matches in in_threads(matches_behind, sparse_by_filter, count):
        for rows, ranks in matches:
            best[rows] = np.minimum(best.take(rows), ranks)
    return best


def _axes_that_fit(rules: _CodedRules, shape: Shape, room: int) -> Shape:
    """As many of a shape's largest dimensions as fit in one table, and one at least."""
    axes = shape
    while len(axes) > 1 and rules.cell_count(axes) > room:
        axes = axes[1:]
    return axes


def _packed(rules: _CodedRules, shapes: list[Shape], room: int) -> list[_Pack]:
    """Shapes, largest first, in a few packs. Each joins the pack that it makes grow least, if one has room."""
    packs: list[_Pack] = []
    for shape in shapes:
        with_room = [pack for pack in packs[-PACKS_TRIED:] if rules.cell_count(pack.dimensions.union(shape)) <= room]
        if with_room:
            chosen = min(with_room, key=lambda pack: rules.cell_count(set(shape) - pack.dimensions))
            chosen.dimensions.update(shape)
            chosen.shapes.append(shape)
        else:
            packs.append(_Pack(set(shape), [shape]))
    return packs


def _dense_table(rules: _CodedRules, pack: _Pack) -> _DenseTable:
    axes = rules.as_shape(pack.dimensions)
    table = np.full([rules.sizes[dimension] for dimension in axes], rules.default_rank, rules.rank_type)
    for shape in pack.shapes:
        ranks = rules.ranks_by_shape[shape].astype(rules.rank_type)
        best_by_cell = np.full(rules.cell_count(shape), rules.default_rank, rules.rank_type)
        np.minimum.at(best_by_cell, rules.cells_of_rules(shape, shape), ranks)
        # Along an axis that the shape leaves open, its rules match every value, so NumPy broadcasts them.
        lengths = [rules.sizes[dimension] if dimension in shape else 1 for dimension in axes]
        np.minimum(table, best_by_cell.reshape(lengths), out=table)
    return _DenseTable(axes, table.ravel())


def _best_in_tables(rules: _CodedRules, tables: list[_DenseTable], contexts: Sequence[Codes], count: int) -> Codes:
    """Each context's best rank in any of the dense tables, or else that of the DEFAULT rule."""
    best = np.full(count, rules.default_rank, rules.rank_type)

    def look_up_chunk(start: int) -> None:
        rows = slice(start, start + CHUNK)
        chunk = [codes[rows] for codes in contexts]
        for table in tables:
            ranks = table.ranks.take(rules.cells_of(chunk, table.axes))
            np.minimum(best[rows], ranks, out=best[rows])

    in_threads(look_up_chunk, range(0, count, CHUNK), count)
    return best


def _sparse_matches(rules: _CodedRules, axes: Shape, shapes: list[Shape], contexts: Sequence[Codes]) -> list[_Matches]:
    """The matches of each of some sparse shapes, which share a filter on the dimensions `axes`."""
    cell_has_rule = np.zeros(rules.cell_count(axes), bool)
    for shape in shapes:
        cell_has_rule[rules.cells_of_rules(shape, axes)] = True
    rows = np.flatnonzero(cell_has_rule.take(rules.cells_of(contexts, axes)))
    dimensions = {*shape for shape in shapes}
    passed = {dimension: contexts[dimension].take(rows) for dimension in dimensions}
    return [_exact_matches(rules, shape, rows, passed) for shape in shapes]


def _exact_matches(rules: _CodedRules, shape: Shape, rows: Codes, codes: dict[int, Codes]) -> _Matches:
    """Which of the contexts at `rows` match a rule of one shape. `codes` are theirs alone, by dimension."""
    ranks = rules.ranks_by_shape[shape]
    # The rules are stacked on top of the contexts, and equal rows are grouped. The first row of a context's group is
    # then its best rule, if it has any.
    stacked = (
        (np.concatenate([rules.codes[dimension, ranks], codes[dimension]]), rules.sizes[dimension])
        for dimension in shape
    )
    group_of_row, first_rows = group_ids(stacked, len(ranks) + len(rows))
    first_of_context = first_rows.take(group_of_row[len(ranks) :])
    matched = np.flatnonzero(first_of_context < len(ranks))
    return _Matches(rows.take(matched), ranks.take(first_of_context.take(matched)))

"""Why one request gets its model and engine."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Table, Text, with_formats
from councilsim.core.errors import known_name
from councilsim.core.frames import from_rows, records
from councilsim.core.precedence import ABSENT, Rung
from councilsim.policies.cases.explanation import CaseExplanation
from councilsim.policies.cases.table import as_one_row
from councilsim.policies.chain.config import Config, Key
from councilsim.policies.chain.requests import ENGINE_LAYERS, INPUTS, MODEL_LAYERS, PROFILE, read_requests
from councilsim.policies.chain.run import ChainRun
from councilsim.policies.chain.sweep import OUTCOMES, offers, sweep


@dataclass(frozen=True, repr=False)
class ChainExplanation(CaseExplanation):
    """Why one request gets its model and engine.

    Attributes:
        model: The model that it gets. None if no layer offers one, or if it is rejected.
        model_source: The layer that the model comes from.
        engine: The engine that it gets, likewise.
        engine_source: The layer that the engine comes from.
        mismatch: Whether it asks for one engine while its model implies another.
        warning: That mismatch, in words.
        rejected: Whether strict mode turns it away for that.
        ladder: What every layer offers it.
        notes: What `check` finds wrong with it.
    """

    model: str | None
    model_source: str | None
    engine: str | None
    engine_source: str | None
    mismatch: bool
    warning: str | None
    rejected: bool
    ladder: tuple[Rung, ...]
    notes: tuple[str, ...]

    rows_attribute = "ladder"

    @property
    def summary(self) -> str:
        if self.rejected:
            return "Strict mode rejects the request."
        model = f"model {self.model}, from {self.model_source}," if self.model else "no model"
        engine = f"engine {self.engine}, from {self.engine_source}" if self.engine else "no engine"
        return f"The request gets {model} and {engine}."

    def frame(self) -> pd.DataFrame:
        """The ladder: for the model and then the engine, every layer from the highest down.

        Returns:
            The columns `field`, `layer`, what it `offered`, the offer's `outcome`, and `where` it is written.
        """
        return with_formats(from_rows(self.ladder, Rung._fields), {"layer": "layer"})

    def blocks(self) -> list[Block]:
        if self.rejected:
            tone = BAD
        elif self.notes:
            tone = WARN
        else:
            tone = GOOD
        notes = [Text(note) for note in self.notes]
        return [Text(self.summary, tone), *notes, Table(self.frame())]


def explain(config: Config, given: Mapping[str, object]) -> ChainExplanation:
    """Explain one request. It is swept as a table of one row, so that the answer cannot differ from a sweep's."""
    for name in given:
        known_name("input", name, INPUTS)
    table = read_requests(as_one_row(given), config)
    run = ChainRun(config, table)
    (swept,) = records(run.swept)
    return ChainExplanation(
        **{name: swept[name] for name in OUTCOMES},
        ladder=tuple(_ladder(config, table)),
        notes=tuple(finding.message for finding in run.findings()),
    )


def _ladder(config: Config, table: pd.DataFrame) -> Iterator[Rung]:
    """A rung for each layer, for a table's only request. One that is rejected still shows what would have won."""
    (row,) = records(table)
    request = {name: value.strip() for name, value in row.items() if isinstance(value, str)}
    (lenient,) = records(sweep(replace(config, strict=False), table))

    names, codes_by_column = offers(config, table)
    offered = {column: names[code] for column, (code,) in codes_by_column.items() if code != ABSENT}
    if lenient["model"] and config.implies_engine(lenient["model"]):
        offered["model_engine"] = lenient["model"]

    for field, layers in (("model", MODEL_LAYERS), ("engine", ENGINE_LAYERS)):
        for layer in layers:
            has_won = lenient[f"{field}_source"] == layer
            where = _place_of_offer(config, request, field, layer)
            yield Rung.of(field, layer, offered.get(f"{layer}_{field}"), has_won, where)


def _place_of_offer(config: Config, request: Mapping[str, str], field: str, layer: str) -> str:
    if layer == "model":
        return "the model's name"
    column = f"{layer}_{field}"
    if request.get(column):
        return f"the request's {column}"
    key: Key = (column,)
    if layer == "profile":
        key = (column, config.profile_id(request.get(PROFILE)) or "")
    return config.places.get(key, "Lemon's default")

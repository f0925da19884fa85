"""Why one request gets its model and engine."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, WARN, Block, Table, Text
from councilsim.core.errors import known_name
from councilsim.core.frames import from_rows, records
from councilsim.core.precedence import Rung
from councilsim.policies.chain.config import Config
from councilsim.policies.chain.run import ChainRun
from councilsim.policies.chain.sweep import (
    ENGINE_LAYERS,
    MODEL_LAYERS,
    OFFERS,
    OUTCOMES,
    PROFILE,
    REQUIRES,
    offers,
    read_requests,
    sweep,
)
from councilsim.render.result import Result


@dataclass(frozen=True, repr=False)
class ChainExplanation(Result):
    model: str | None
    model_source: str | None
    engine: str | None
    engine_source: str | None
    mismatch: bool
    warning: str | None
    rejected: bool
    ladder: tuple[Rung, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        if self.rejected:
            return "Strict mode rejects the request."
        model = f"model {self.model}, from {self.model_source}," if self.model else "no model"
        engine = f"engine {self.engine}, from {self.engine_source}" if self.engine else "no engine"
        return f"The request gets {model} and {engine}."

    def frame(self) -> pd.DataFrame:
        """The ladder: for model and then engine, every layer from the highest down."""
        return from_rows(self.ladder, Rung._fields)

    def blocks(self) -> list[Block]:
        tone = BAD if self.rejected else WARN if self.notes else GOOD
        return [Text(self.summary, tone), *map(Text, self.notes), Table(self.frame())]

    def details(self) -> dict[str, object]:
        facts = {name: value for name, value in vars(self).items() if name != "ladder"}
        return {"summary": self.summary, **facts}


def explain(config: Config, given: Mapping[str, Any]) -> ChainExplanation:
    request = {known_name("input", key, (PROFILE, *OFFERS, REQUIRES)): value for key, value in given.items()}
    requests = read_requests(pd.DataFrame([request], dtype=object), config)
    request = {key: value.strip() for key, value in records(requests)[0].items() if isinstance(value, str)}
    run = ChainRun(config, requests)
    row, lenient = records(run.swept)[0], records(sweep(replace(config, strict=False), requests))[0]

    names, codes = offers(config, requests)
    offered = {column: names[code[0]] if code[0] >= 0 else None for column, code in codes.items()}
    offered["model_engine"] = lenient["model"] if config.implies_engine(lenient["model"] or "") else None

    def rung(field: str, layer: str) -> Rung:
        column = f"{layer}_{field}"
        key = (column, config.profile_id(request.get(PROFILE)) or "") if layer == PROFILE else (column,)
        where = f"the request's {column}" if request.get(column) else config.places.get(key, "Lemon's default")
        where = "the model's name" if layer == "model" else where
        return Rung.of(field, layer, offered[column], lenient[f"{field}_source"] == layer, where)

    ladder = [rung("model", layer) for layer in MODEL_LAYERS] + [rung("engine", layer) for layer in ENGINE_LAYERS]
    notes = tuple(finding.message for finding in run.findings())
    return ChainExplanation(**{column: row[column] for column in OUTCOMES}, ladder=tuple(ladder), notes=notes)

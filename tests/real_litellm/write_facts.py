"""Print councilsim/models/facts.csv, from the model tables in some LiteLLM wheels. See `make facts`."""

import csv
import io
import json
import re
import sys
from datetime import date
from pathlib import Path
from zipfile import ZipFile

from councilsim.models.efforts import EFFORTS
from councilsim.models.facts import COLUMNS
from councilsim.models.providers import SAME_PROVIDER
from councilsim.models.spelling import spelling_of

TABLE = "litellm/model_prices_and_context_window_backup.json"
MODES = ("chat", "responses", "completion", "embedding")
WORDS = {True: "yes", False: "no", None: ""}


def version_of(wheel):
    return wheel.name.split("-")[1]


def seller_of(entry):
    """LiteLLM splits some sellers by API, as `bedrock_converse` and `vertex_ai-anthropic_models`."""
    name = SAME_PROVIDER.get(entry["litellm_provider"], entry["litellm_provider"])
    return name.partition("-")[0].removesuffix("_converse") if name.startswith(("vertex", "bedrock", "fire")) else name


def cells_of(name, entry, table):
    # As in LiteLLM, a prefixed entry has the efforts of its bare twin unless it gives its own.
    twin = table.get(name.removeprefix(f"{entry['litellm_provider']}/"), {})
    about_efforts = twin | entry
    levels = about_efforts.get("reasoning_effort_levels") or ()
    rejected = [each for each in EFFORTS if about_efforts.get(f"supports_{each}_reasoning_effort") is False]
    retires = entry.get("deprecation_date", "")
    # A government region may be all that is left of a model, and its successor there is of no use to others.
    successor = entry.get("successor_model", "")
    # Moving to another seller is no swap of one name.
    prefix = spelling_of(successor).prefix
    is_elsewhere = bool(prefix) and SAME_PROVIDER.get(prefix, prefix) != seller_of(entry)
    return {
        "retires": retires if re.fullmatch(r"\d{4}-\d\d-\d\d", retires) else "",
        "successor": successor if retires and "/us-gov" not in successor and not is_elsewhere else "",
        "context": int(entry.get("max_input_tokens") or 0) or "",
        "tools": WORDS[entry.get("supports_function_calling")],
        "images": WORDS[entry.get("supports_vision")],
        "efforts": " ".join(each for each in EFFORTS if each in levels),
        "rejects": "" if levels else " ".join(rejected),
    }


def rows_of(table):
    """One row for each model, snapshot and seller. Of a seller's regions and spellings, the shortest stands for all."""
    rows = {}
    for name, entry in sorted(table.items(), key=lambda item: (len(item[0]), item[0])):
        if entry.get("mode") in MODES and "litellm_provider" in entry and not set(name) & set('*,"'):
            _, model, snapshot = spelling_of(name)
            rows.setdefault((model, snapshot, seller_of(entry)), cells_of(name, entry, table))
    return rows


def merged(releases):
    """The newest release has the last word on a model, since it withdraws dates too. Older ones add what it dropped."""
    *older, newest = releases
    dropped = {key: cells for rows in older for key, cells in rows.items()}
    return {key: cells for key, cells in dropped.items() if cells["retires"]} | newest


def main(wheels):
    wheels.sort(key=lambda wheel: [int(part) for part in version_of(wheel).split(".")])
    rows = merged([rows_of(json.loads(ZipFile(wheel).read(TABLE))) for wheel in wheels])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [*key, *cells.values()] for key, cells in rows.items() if any(cells.values())
    )
    print(f"# Facts from LiteLLM's model table (Berri AI, MIT licence), merged on {date.today()} by `make facts`.")
    print(f"# Releases: {' '.join(map(version_of, wheels))}. An empty cell is not known.")
    print(",".join(COLUMNS), *sorted(text.getvalue().splitlines()), sep="\n")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])

"""A policy whose cases are the rows of one table."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.cases import LIST_SEPARATOR
from councilsim.core.errors import InputError
from councilsim.core.file import CaseFiles, PathLike, as_path
from councilsim.core.options import Options
from councilsim.core.policy import Change, Policy
from councilsim.io.files import read_file
from councilsim.io.sources import loaded_cases
from councilsim.io.tables import read_table

CasesLike = pd.DataFrame | PathLike | None


class TablePolicy(Policy):
    """What every such policy does alike. `set_column` is the input in which one case may hold several names."""

    set_column: ClassVar[str]

    @abstractmethod
    def explain(self, case: Mapping[str, Any] | None = None, /, **values: Any) -> Answer:
        """Why one case gets what it does."""

    @abstractmethod
    def change_on(self, old: Self, cases: pd.DataFrame | None) -> Change:
        """What differs from an old policy, on the same cases."""

    def read_cases(self, files: CaseFiles, others: Sequence[Self] = ()) -> pd.DataFrame:
        if "" not in files.files:
            raise InputError(
                f"{files.name}: a {self.kind}'s cases are one table, and this is not a file. Check the path."
            )
        return read_table(files.files[""])

    def change_from(self, old: Self, cases: CasesLike, old_cases: CasesLike) -> Change:
        if old_cases is not cases:
            raise InputError(f"both sides of a {self.kind}'s diff meet the same cases. Leave out the old overrides.")
        return self.change_on(old, loaded_cases(cases, self))

    def explain_words(self, words: Sequence[str], cases: Any, options: Options) -> Answer:
        return self.explain(self.pairs_in(words))

    def pairs_in(self, words: Sequence[str]) -> dict[str, str]:
        """Words such as `phase=triage` as a dict. Repeating the `set_column` gathers a set of names."""
        pairs: dict[str, str] = {}
        for word in words:
            key, equals, value = word.partition("=")
            if not (key and equals):
                raise InputError(f"{word!r} is not KEY=VALUE. Write it like phase=triage.")
            if key in pairs and key != self.set_column:
                raise InputError(f"{key} is given twice. Keep one.")
            pairs[key] = f"{pairs[key]}{LIST_SEPARATOR}{value}" if key in pairs else value
        return pairs


def load_cases(path: PathLike) -> pd.DataFrame:
    """A matrix's contexts or a chain's requests, as text, indexed by their lines in the file."""
    return read_table(read_file(as_path(path)))

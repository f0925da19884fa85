"""A policy whose cases are the rows of one table."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.cases import LIST_SEPARATOR
from councilsim.core.encoding import as_plain_text
from councilsim.core.errors import InputError
from councilsim.core.file import CSV_SUFFIXES, CaseFiles, PathLike, as_path
from councilsim.core.options import Options
from councilsim.core.policy import Change, Policy
from councilsim.io.files import read_file
from councilsim.io.sources import loaded_cases
from councilsim.io.tables import read_table
from councilsim.policies.cases.table import Case

CasesLike = pd.DataFrame | PathLike | None


class TablePolicy(Policy):
    """A policy that is given a table, and answers each row apart from the others.

    Attributes:
        set_column: The input in which one case may hold several names, if there is one.
    """

    set_column: ClassVar[str | None] = None

    @abstractmethod
    def explain(self, case: Case | None = None, /, **values: object) -> Answer:
        """Why one case gets what it does."""

    @abstractmethod
    def change_on(self, old: Self, cases: pd.DataFrame | None) -> Change:
        """What differs from an old policy, on the same cases."""

    def table_of(self, given: CasesLike) -> pd.DataFrame | None:
        """The cases that a caller gave, read from their file if they are a path."""
        if given is None or isinstance(given, pd.DataFrame):
            return given
        if not isinstance(given, str | os.PathLike):
            raise InputError(
                f"expected a DataFrame or the path of a table, not {type(given).__name__}. "
                f"Give the {self.kind} its cases one to a row."
            )
        table: pd.DataFrame = loaded_cases(given, self)
        return table

    def read_cases(self, files: CaseFiles, others: Sequence[Self] = ()) -> pd.DataFrame:
        if "" not in files.files:
            raise InputError(
                f"{files.name}: a {self.kind}'s cases are one table, and this is not a file. Check the path."
            )
        return read_table(files.files[""])

    def change_from(self, old: Self, cases: CasesLike, old_cases: CasesLike) -> Change:
        if old_cases is not cases:
            raise InputError(f"both sides of a {self.kind}'s diff meet the same cases. Leave out the old overrides.")
        return self.change_on(old, self.table_of(cases))

    def explain_words(self, words: Sequence[str], cases: object, options: Options) -> Answer:
        return self.explain(self.pairs_in(words))

    def pairs_in(self, words: Sequence[str]) -> dict[str, str]:
        """Words such as `phase=triage` as a dict. Repeating the `set_column` gathers a set of names."""
        pairs: dict[str, str] = {}
        for word in words:
            key, equals, value = word.partition("=")
            if not key or not equals:
                raise InputError(f"{word!r} is not KEY=VALUE. Join each name to its value with =.")
            if key not in pairs:
                pairs[key] = value
            elif key == self.set_column:
                pairs[key] += LIST_SEPARATOR + value
            else:
                raise InputError(f"{key} is given twice. Keep one.")
        return pairs


def load_cases(path: PathLike) -> pd.DataFrame:
    """Read a table of cases: a matrix's contexts, or a chain's requests.

    Args:
        path: A CSV, TSV, JSON Lines or Parquet file, with one case to a row.

    Returns:
        The file's own columns. CSV and TSV values stay text, so that `007` is not 7. A text file's rows are indexed
        by their lines, which is how errors and findings name them.

    Example:
        >>> contexts = cs.load_cases("data/matrix/contexts.csv")
        >>> list(contexts.columns)
        ['agent', 'skill', 'phase', 'region', 'model_override']
        >>> contexts.loc[2, "agent"]
        'reviewer'
    """
    file = read_file(as_path(path))
    table = read_table(file)
    # Plain text can be edited, where categories would refuse a new value.
    return as_plain_text(table) if file.suffix in CSV_SUFFIXES else table

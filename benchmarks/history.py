"""The history of 500 commits, against reading those versions out of git and parsing them."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import tree_sitter
import tree_sitter_typescript
import yaml

import councilsim as cs
from benchmarks.inputs import write_history
from benchmarks.timing import finish, race, target
from councilsim.core.file import File
from councilsim.io.git import Repository
from councilsim.loading import options_of, read_policy
from tests.support import DATA

COMMITS = 500
TYPESCRIPT = tree_sitter.Parser(tree_sitter.Language(tree_sitter_typescript.language_typescript()))


def read_and_parse(folder, name, parse):
    commits = subprocess.check_output(["git", "rev-list", "main", "--", name], cwd=folder, text=True).split()
    for data in Repository(folder).contents([f"{commit}:{name}" for commit in commits]):
        parse(data)


def as_a_policy(name, data):
    return read_policy(File(name, name, data), options_of({}).plus(picks_alone=True))


def history(path):
    frame = cs.history(path).frame()
    # A few commits edit what a role shows, which is no pick.
    assert frame["commit"].nunique() > 0.9 * COMMITS and frame["problem"].isna().all()


def measure(name, text, parse):
    print(name)
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        write_history(folder, name, text, COMMITS)
        times = race(
            3,
            bare_parser=partial(read_and_parse, folder, name, parse),
            reader=partial(read_and_parse, folder, name, lambda data: as_a_policy(name, data)),
            history=partial(history, folder / name),
        )
    target("times as long as with councilsim's reader", times["history"] / times["reader"], at_most=3)
    target("times as long as with the bare parser", times["history"] / times["bare_parser"], at_most=3)


parse_yaml = partial(yaml.load, Loader=yaml.CSafeLoader)
measure("model-council.ts", (DATA / "model-council.ts").read_text(), TYPESCRIPT.parse)
measure("council.yaml", yaml.safe_dump(cs.load().as_document(), sort_keys=False), parse_yaml)
measure("litellm.yaml", (DATA / "router/litellm.yaml").read_text(), parse_yaml)
finish()

"""Whatever is done to a file, the outcome is a result or an InputError."""

import re
import subprocess
import sys
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import councilsim as cs
from tests.support import DATA, ROOT


def read(path):
    return (DATA / path).read_bytes()


def policy(path):
    loaded = cs.load(path)
    return loaded.sweep(), str(cs.check(loaded)), str(cs.diff(loaded, loaded))


def overrides(path):
    return str(cs.check(cs.load(), cs.load_overrides(path)))


def replay(path):
    return str(cs.replay(path, scenario="both")), str(cs.measure(path))


RECORDS = cs.simulate(cs.load(), seed=1).ledger().head(3)
STAGES = (
    b'{"version": 1, "kind": "generation", "stages": [{"stage": "lens-draft", "lens": "design", "model": "haiku"}]}\n'
)
READERS = {
    "tables.ts": ((ROOT / "tests/written-every-way.ts").read_bytes(), policy),
    "council.yaml": (read("team-council.yaml"), policy),
    "litellm.yaml": (read("router/litellm-proposed.yaml"), policy),
    "fallbacks.csv": (read("router/fallbacks.csv"), policy),
    "router.yaml": (b"router: 1\njobs:\n  a: [x/y, {share: [{model: gpt-5, weight: 2}, z/w]}]\n  b: []\n", policy),
    "matrix.yaml": (read("matrix/rules.yaml"), policy),
    "config.toml": (read("chain/config.toml"), policy),
    "sets.yaml": (read("overrides/what-ifs.yaml"), overrides),
    "sets.csv": (read("overrides/review-on-codex.csv"), overrides),
    "sets.jsonl": (b'{"override_set": "a", "tier": "light", "model": "haiku"}\n' * 2, overrides),
    "sets.parquet": (cs.load_overrides(DATA / "overrides").frame().to_parquet(), overrides),
    "host.json": (read("hosts/hand-edited.json"), overrides),
    "edited.json": (
        read("hosts/deep-review.json"),
        lambda p: str(cs.load_settings(p).set("orchestrator", "dual", "haiku").preview()),
    ),
    "contexts.csv": (
        b"".join(read("matrix/contexts.csv").splitlines(True)[:9]),
        lambda p: cs.load(DATA / "matrix/rules.yaml").sweep(cs.load_cases(p)),
    ),
    "requests.jsonl": (
        b'{"profile": "coder", "requires": ["tools"], "request_engine": "pi"}\n' * 2,
        lambda p: str(cs.check(cs.load(DATA / "chain/config.toml").with_capabilities({}), cs.load_cases(p))),
    ),
    "workload.yaml": (read("review.yaml"), lambda p: str(cs.budget(cs.load(), p))),
    "expect.yaml": (read("expectations.yaml"), lambda p: str(cs.check(cs.load(), expect=p))),
    "ledger.jsonl": (b"".join(read("simulated-ledger.jsonl").splitlines(True)[:3]), replay),
    "benchmarks.jsonl": (STAGES * 2, replay),
    "ledger.csv": (RECORDS.to_csv(index=False).encode(), replay),
    "ledger.parquet": (RECORDS.to_parquet(), replay),
}
SPLINTERS = [
    *(bytes([b]) for b in b"{}[](),:;'\"`\\\n\r\t -*&!#.\0\xff"),
    b"",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b'""',
    b"1e999",
    b"-1",
    b"...",
    b'"\\ud800"',
    b"9" * 30,
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 10**6),
        st.sampled_from([0, 1, 1, 1, 2, 5, 40]),
        st.sampled_from(SPLINTERS) | st.integers(0, 10**6),
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, edits):
    tokens = re.findall(rb'"[^"\n]*"|[\w.-]+|.', data, re.DOTALL)
    for place, count, splinter in edits:
        start = place % len(tokens)
        tokens[start : start + count] = [tokens[splinter % len(tokens)] if isinstance(splinter, int) else splinter]
    return b"".join(tokens)


@pytest.mark.fuzz
@pytest.mark.parametrize("name", READERS)
def test_damaged_files(tmp_path, name):
    data, use = READERS[name]
    path = tmp_path / name
    refused = []
    path.write_bytes(data)
    use(path)

    @settings(max_examples=1500 if name.endswith(".ts") else 150)
    @given(EDITS)
    def survives(edits):
        path.write_bytes(damaged(data, edits))
        with warnings.catch_warnings(action="ignore", category=cs.InputWarning):
            try:
                use(path)
            except cs.InputError as error:
                refused.append(str(error))

    survives()
    assert any(name in message for message in refused)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
MANY_RULES = "[" + ",".join(['{"id": "a", "selector": {}, "target": "m"}'] * 50_001) + "]"
PAST_A_LIMIT = {
    "aliases.yaml": (lambda: ALIAS_BOMB, "cs.load_overrides(path)", "aliases expanded"),
    "deep.yaml": (lambda: "[" * 100 + "]" * 100, "cs.load(path)", "nested more than"),
    "deep.json": (lambda: "[" * 100_000, "cs.load(path)", "nested too deeply"),
    "deep.toml": (lambda: "a = " + "[" * 100_000, "cs.load(path)", "not valid TOML"),
    "large.ts": (lambda: "// x\n" * 500_000, "cs.load(path)", "over the limit"),
    "rules.json": (lambda: MANY_RULES, "cs.load(path)", "rules: 50,001 is over"),
    "line.jsonl": (lambda: "{" + " " * 2**25, "cs.replay(path)", "one record on a line"),
    "sets.csv": (
        lambda: "override_set\n" + "".join(f"s{n}\n" for n in range(500_000)),
        "cs.load().sweep(cs.load_overrides(path))",
        "sweep_batches",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_two_gigabytes(write, name):
    content, call, said = PAST_A_LIMIT[name]
    cap = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))"
    script = f"{cap}; import councilsim as cs; path = {str(write(name, content()))!r}; {call}"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert "InputError" in ran.stderr.splitlines()[-1]
    assert said in ran.stderr.splitlines()[-1]

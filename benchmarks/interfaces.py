"""Every feature through Python, the command line and its widget, on small and large inputs. These have no peer."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import yaml

import councilsim as cs
from benchmarks import inputs

DATA = Path(__file__).parent.parent / "data"
OLD, NEW = DATA / "model-council.ts", DATA / "model-council-proposed.ts"
# Other sizes than the matrix benchmark's, so that most shapes are too large for a dense table.
WIDE = {"agent": 500, "skill": 200, "project": 5000, "phase": 12, "region": 30, "plan": 3}


def milliseconds(work):
    start = perf_counter()
    work()
    return f"{(perf_counter() - start) * 1000:,.0f}"


def command(*arguments):
    ran = subprocess.run(
        [sys.executable, "-m", "councilsim", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert ran.returncode in (0, 1) and b"Traceback" not in ran.stderr, ran.stderr


def write_litellm(path, groups, seed):
    """Groups of two deployments on eight providers. Every other group falls back to two that have no list."""
    random = Random(seed)
    prefixes = ("openai", "anthropic", "groq", "mistral", "xai", "deepseek", "gemini", "cerebras")
    models = [
        {"model_name": f"g{n // 2}", "litellm_params": {"model": f"{random.choice(prefixes)}/m{n % 40}"}}
        for n in range(2 * groups)
    ]
    lists = [{f"g{n}": [f"g{random.randrange(1, groups, 2)}" for _ in range(2)]} for n in range(0, groups, 2)]
    path.write_text(yaml.safe_dump({"model_list": models, "router_settings": {"fallbacks": lists}}))
    return path


def features(folder, sets, hosts, rules, cases, runs, groups):
    """Each feature's Python call from files, its command, and how to make and then operate its widget."""
    table, fleet = folder / "sets.csv", inputs.write_fleet(folder / "hosts", hosts, seed=7)
    matrix, contexts, requests, ledger = (
        folder / name for name in ("m.json", "contexts.csv", "requests.csv", "l.jsonl")
    )
    config, report, old, new = DATA / "chain/config.toml", folder / "report.html", cs.load(OLD), cs.load(NEW)
    inputs.override_rows(sets, seed=7).to_csv(table, index=False)
    matrix.write_text(json.dumps(inputs.matrix_rules(rules, WIDE, seed=7)))
    inputs.contexts(cases, WIDE).to_csv(contexts, index=False)
    inputs.requests(cases).to_csv(requests, index=False)
    cs.write_ledger(cs.simulate(old, runs=runs).ledger(), ledger)
    proxy, proposed = (write_litellm(folder / f"litellm-{seed}.yaml", groups, seed) for seed in (1, 2))
    load, widgets = cs.load_overrides, cs.widgets

    def change(make, label, value):
        widget = make()
        return lambda: widget.use(label, value)

    def explorer(control, value):
        return lambda: change(lambda: widgets.Explorer(old, load(table)), control, value)

    return {
        "sweep": (
            lambda: old.sweep(load(table)),
            ("sweep", OLD, "--overrides", table, "--format", "csv"),
            explorer("Override set", "set-000001"),
        ),
        "explain": (
            lambda: str(old.explain("lens-draft", "both", load(table), "set-000001")),
            ("explain", "lens-draft", "both", "--overrides", table, "--set", "set-000001"),
            lambda: partial(widgets.Explorer(old, load(table)).choose, "lens-draft", "both"),
        ),
        "seats": (
            lambda: old.seats(load(fleet)),
            ("seats", "--overrides", fleet, "--format", "csv"),
            lambda: change(lambda: widgets.ModelMappings(fleet / "host-00001.json"), "Effort", "low"),
        ),
        "crossings": (
            lambda: old.crossings(load(table)),
            ("crossings", "--overrides", table, "--format", "csv"),
            lambda: change(lambda: widgets.Crossings(old, load(table)), "Override set", "set-000001"),
        ),
        "check": (lambda: str(cs.check(old, load(table))), ("check", "--overrides", table), explorer("Review", None)),
        "diff": (
            lambda: str(cs.diff(old, new, load(table))),
            ("diff", OLD, NEW, "--overrides", table),
            explorer("Model", "haiku"),
        ),
        "budget": (
            lambda: str(cs.budget(old, "pull-request", load(table))),
            ("budget", "--workload", "pull-request", "--overrides", table),
            lambda: change(lambda: widgets.BudgetSliders(old, "pull-request", load(table)), "Ceiling", 9),
        ),
        "report": (
            lambda: cs.report(old, load(fleet)).save(report),
            ("report", "--overrides", fleet, "-o", report),
            None,
        ),
        "replay": (lambda: str(cs.replay(ledger)), ("replay", ledger), None),
        "measure": (lambda: str(cs.measure(ledger)), ("measure", ledger), None),
        "LiteLLM sweep": (lambda: cs.load(proxy).sweep(), ("sweep", proxy, "--format", "csv"), None),
        "LiteLLM diff": (lambda: str(cs.diff(proxy, proposed)), ("diff", proxy, proposed), None),
        "LiteLLM report": (lambda: cs.report(proxy).save(report), ("report", proxy, "-o", report), None),
        "matrix sweep": (
            lambda: cs.load(matrix).sweep(cs.load_cases(contexts)),
            ("sweep", matrix, "--cases", contexts, "--format", "csv"),
            lambda: change(lambda: widgets.MatrixDebugger(cs.load(matrix)), "phase", "phase-1"),
        ),
        "matrix check": (lambda: str(cs.check(cs.load(matrix))), ("check", matrix), None),
        "chain sweep": (
            lambda: cs.load(config).sweep(cs.load_cases(requests)),
            ("sweep", config, "--cases", requests, "--format", "csv"),
            lambda: change(lambda: widgets.ChainDebugger(cs.load(config)), "profile", "coder"),
        ),
    }


def timings(**sizes):
    with TemporaryDirectory() as folder:
        return {
            name: (
                milliseconds(call),
                milliseconds(lambda arguments=arguments: command(*arguments)),
                milliseconds(widget()) if widget else "",
            )
            for name, (call, arguments, widget) in features(Path(folder), **sizes).items()
        }


cs.report(cs.load()).html()
small = timings(sets=5, hosts=5, rules=60, cases=100, runs=20, groups=10)
large = timings(sets=20_000, hosts=10_000, rules=10_000, cases=1_000_000, runs=50_000, groups=2_000)
print("Milliseconds, small / large\n| Feature | Python | Command | Widget |\n|---|---|---|---|")
for name in small:
    print(f"| {name} | " + " | ".join(" / ".join(filter(None, pair)) for pair in zip(small[name], large[name])) + " |")
print(f"--help: {milliseconds(lambda: command('--help'))} ms")

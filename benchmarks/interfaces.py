"""Every feature through Python, the command line and its widget, at three sizes. These have no peer."""

import json
import shutil
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import yaml

import councilsim as cs
from benchmarks import inputs
from benchmarks.timing import peak_megabytes

DATA = Path(__file__).parent.parent / "data"
OLD, NEW = DATA / "model-council.ts", DATA / "model-council-proposed.ts"
# Other sizes than the matrix benchmark's, so that most shapes are too large for a dense table.
WIDE = {"agent": 500, "skill": 200, "project": 5000, "phase": 12, "region": 30, "plan": 3}
LARGE = {
    "sets": 20_000,
    "hosts": 10_000,
    "rules": 10_000,
    "cases": 1_000_000,
    "runs": 50_000,
    "groups": 2_000,
    "commits": 200,
}


def milliseconds(work):
    start = perf_counter()
    work()
    return f"{(perf_counter() - start) * 1000:,.0f}"


def command(arguments):
    """Its milliseconds and its megabytes."""
    start = perf_counter()
    peak = peak_megabytes("from councilsim.cli import main; main()", *arguments)
    return f"{(perf_counter() - start) * 1000:,.0f}", f"{peak:,.0f}"


def write_litellm(path, groups, seed):
    """Groups of two deployments on eight providers. Every other group falls back to two that have no list."""
    random = Random(seed)
    prefixes = ("openai", "anthropic", "groq", "mistral", "xai", "deepseek", "gemini", "cerebras")
    models = [
        {"model_name": f"g{n // 2}", "litellm_params": {"model": f"{random.choice(prefixes)}/m{n % 40}"}}
        for n in range(2 * groups)
    ]
    for model in models[::10]:
        model["litellm_params"]["model"] = "openai/gpt-5.6-luna"
    lists = [{f"g{n}": [f"g{random.randrange(1, groups, 2)}" for _ in range(2)]} for n in range(0, groups, 2)]
    path.write_text(yaml.safe_dump({"model_list": models, "router_settings": {"fallbacks": lists}}))
    return path


def features(folder, sets, hosts, rules, cases, runs, groups, commits):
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
    traffic = folder / "traffic.csv"
    traffic.write_text("job,calls,input,output\n" + "".join(f"g{n},{1000 + n},900,200\n" for n in range(groups)))
    (folder / "git").mkdir()
    versioned = inputs.write_history(folder / "git", OLD.name, OLD.read_text(), commits)
    council = shutil.copy(OLD, folder)
    patch = folder / "retire.patch"
    load, widgets = cs.load_overrides, cs.widgets

    def change(make, label, value):
        widget = make()
        return lambda: widget.use(label, value)

    def explorer(control, value):
        return lambda: change(lambda: widgets.Explorer(old, load(table)), control, value)

    def retiring(policy, overrides, model, successor):
        widget = widgets.Explorer(policy, overrides)
        widget.use("Retire a model")
        widget.use("Retire", model)
        widget.use("Successor", successor)
        return lambda: widget.use("Move its work")

    def retire(policy, overrides, model, successor):
        draft = cs.draft(policy, overrides).retire(model, successor)
        return str(draft.diff), draft.patch()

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
        "cost": (
            lambda: str(cs.cost(old, DATA / "traffic.csv", table)),
            ("cost", OLD, "--traffic", DATA / "traffic.csv", "--overrides", table),
            None,
        ),
        "retire": (
            lambda: retire(council, fleet, "opus-4.8", "opus-5"),
            ("edit", council, "--overrides", fleet, "--retire", "opus-4.8", "opus-5", "-o", patch),
            lambda: retiring(council, fleet, "opus-4.8", "opus-5"),
        ),
        "history": (lambda: str(cs.history(versioned)), ("history", versioned), None),
        "replay": (lambda: str(cs.replay(ledger)), ("replay", ledger), None),
        "measure": (lambda: str(cs.measure(ledger)), ("measure", ledger), None),
        "LiteLLM sweep": (
            lambda: cs.load(proxy).sweep(),
            ("sweep", proxy, "--format", "csv"),
            lambda: partial(widgets.Explorer(proxy).choose, "g2", "all-up"),
        ),
        "LiteLLM check": (lambda: str(cs.check(proxy)), ("check", proxy), None),
        "LiteLLM diff": (lambda: str(cs.diff(proxy, proposed)), ("diff", proxy, proposed), None),
        "LiteLLM cost": (lambda: str(cs.cost(proxy, traffic)), ("cost", proxy, "--traffic", traffic), None),
        "LiteLLM retire": (
            lambda: retire(proxy, None, "gpt-5.6-luna", "gpt-5.6-terra"),
            ("edit", proxy, "--retire", "gpt-5.6-luna", "gpt-5.6-terra", "-o", patch),
            lambda: retiring(proxy, None, "openai/gpt-5.6-luna", "gpt-5.6-terra"),
        ),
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
                milliseconds(widget()) if widget else "",
                *command(arguments),
            )
            for name, (call, arguments, widget) in features(Path(folder), **sizes).items()
        }


cs.report(cs.load()).html()
small = timings(sets=5, hosts=5, rules=60, cases=100, runs=20, groups=10, commits=5)
medium = timings(**{name: size // 10 for name, size in LARGE.items()})
large = timings(**LARGE)
print(
    "Small / medium / large\n| Feature | Python, ms | Widget, ms | Command, ms | Command, MB |\n|---|---|---|---|---|"
)
for name in small:
    cells = (" / ".join(filter(None, sizes)) for sizes in zip(small[name], medium[name], large[name]))
    print(f"| {name} | {' | '.join(cells)} |")
print(f"--help: {command(['--help'])[0]} ms")

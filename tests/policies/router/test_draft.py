"""A router's edits, in each format and in the explorer."""

import re
import shutil
from random import Random

import pytest

import councilsim as cs
from tests.support import DATA, refusal

LONG = """Job;Rank;Provider;Model;Notes
chat;1;anthropic;claude-sonnet-4-6;"best; by far"
;2;azure;gpt-5.6-terra;
;3;gemini;gemini-3.8-flash;cheap
tag;1;openai;gpt-5.6-luna;
"""
ONE_CELL = 'task,model\nchat,"claude-sonnet-4-6 > gpt-5.6-terra, gemini-3.8-flash"\ntag,gpt-5.6-luna'
NATIVE = """router: 1
jobs:
  chat:
  - claude-sonnet-4-6  # ours
  - model: gpt-5.6-terra
    effort: low
  - share: [{model: gemini-3.8-flash, weight: 3}, {model: gpt-5.6-luna, weight: 1}]
  tag: [gpt-5.6-luna, claude-haiku-4-5]
"""
FILES = {
    "long.csv": LONG,
    "cell.csv": ONE_CELL,
    "native.yaml": NATIVE,
    "wide.csv": (DATA / "router/fallbacks.csv").read_text(),
}


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("name", FILES)
def test_the_file_holds_exactly_the_draft(name, seed, write):
    random = Random(seed)
    path = write(name, FILES[name].replace("\n", "\r\n" if seed % 2 else "\n"))
    draft, router = cs.draft(path), cs.load(path)
    for job, candidates in router.jobs.items():
        kept = random.sample(candidates, random.randint(1, len(candidates)))
        edit = (job, [*kept, *["mistral/mistral-large"] * random.randint(0, 1)])
        draft, router = draft.with_list(*edit), router.with_list(*edit)
    removed = random.choice(list(router.jobs))
    draft.with_list("new job", ["azure/gpt-5", "gpt-4o"]).without_job(removed).apply()
    assert cs.load(path) == router.with_list("new job", ["azure/gpt-5", "gpt-4o"]).without_job(removed)
    # Whatever else a row or an item had is still beside its model.
    for model, remark in {"claude-sonnet-4-6": "best; by far|# ours", "gemini-3.8-flash": "cheap"}.items():
        for line in filter(re.compile(remark).search, path.read_text().splitlines()):
            assert model in line or "mistral" in line


def test_a_note_moves_with_its_model(write):
    path = write("long.csv", LONG)
    first, _, third = cs.load(path).jobs["chat"]
    cs.draft(path).with_list("chat", [third, first]).apply()
    assert path.read_text().splitlines()[1:3] == [
        "chat;1;gemini;gemini-3.8-flash;cheap",
        ';2;anthropic;claude-sonnet-4-6;"best; by far"',
    ]


def test_an_override_set_is_edited_in_its_own_table(write):
    policy = write("long.csv", LONG)
    overrides = write("sets.csv", "override_set,job,model\neu,chat,mistral/a\n,,mistral/b\nus,tag,openai/c\n")
    draft = cs.draft(policy, overrides).with_list("chat", ["mistral/b"], "eu").with_list("tag", ["mistral/a"], "eu")
    draft.apply()
    assert overrides.read_text() == "override_set,job,model\neu,chat,mistral/b\neu,tag,mistral/a\nus,tag,openai/c\n"
    assert policy.read_text() == LONG


@pytest.fixture(params=["plain", "in a ConfigMap"])
def config(request, write):
    text = (DATA / "router/litellm.yaml").read_text().replace("os.environ/ANTHROPIC_API_KEY", "sk-ant-hunter2  # pw-9")
    if request.param != "plain":
        text = "kind: ConfigMap\ndata:\n  other: pw-9\n  config.yaml: |\n" + "".join(
            f"    {line}\n" for line in text.splitlines()
        )
    return write("litellm.yaml", text)


def test_a_litellm_config_takes_new_orders_and_fallbacks(config, git):
    router = cs.load(config)
    first, second, _ = router.jobs["chat"]
    draft = (
        cs.draft(config)
        .with_list("chat", [second, first])
        .with_list("embed", [*router.jobs["embed"], "openai/llama-3.3-70b"])
    )
    draft = draft.with_list("code-review", [router.jobs["code-review"][0], "anthropic/claude-sonnet-4-6"])
    for text in (draft.patch(), draft.preview().render()):
        assert "hunter2" not in text and "pw-9" not in text
    draft.save("draft.patch")
    git("apply", "draft.patch")
    assert cs.load(config) == draft.policy
    assert "Customers' personal data" in config.read_text()


def test_what_a_config_cannot_say_is_refused_at_once_and_can_be_written_out(config, cli, tmp_path):
    models = ["openai/gpt-5.6-terra", "anthropic/claude-opus-4-8"]
    assert "own deployments first" in refusal(cs.draft(config).with_list, "code-review", models)
    assert cli("edit", config, "--list", "code-review", ",".join(models), "-o", tmp_path / "draft.yaml").code == 0
    assert cs.load(tmp_path / "draft.yaml") == cs.load(config).with_list("code-review", models)


@pytest.mark.parametrize(
    ("before", "models", "after"),
    [
        (
            "Task,Model,Owner,Notes / chat,claude-sonnet-4-6,ops,keep",
            "claude-sonnet-5",
            "chat,claude-sonnet-5,ops,keep",
        ),
        (
            "Task,Model,Effort,Fallback / chat,claude-sonnet-4-6,High,",
            "claude-sonnet-4-6,gpt-5.6-terra",
            "chat,claude-sonnet-4-6,High,gpt-5.6-terra",
        ),
        (
            "Task,Model,Effort,Fallback / chat,claude-sonnet-4-6,high,gpt-5",
            "gpt-5,claude-sonnet-4-6,mistral/a",
            "Task,Model,Effort,Fallback,Fallback 2,Fallback effort / chat,gpt-5,,claude-sonnet-4-6,mistral/a,high",
        ),
        (
            "job,model,weight,notes / chat,a/x,70%,one / ,b/y,30%,two",
            "b/y,a/x,c/z",
            "chat,b/y,30%,two / ,a/x,70%,one / ,c/z,,",
        ),
        (
            "job,rank,model,notes / chat,20,b/y,two / tag,1,a/x, / chat,10,a/x,one",
            "a/x,c/z",
            "chat,20,c/z,two / tag,1,a/x, / chat,10,a/x,one",
        ),
        ("job,model,weight / chat,a/x,70 / chat,b/y,30", "a/x,c/z", "chat,a/x,70 / chat,c/z,30"),
        (
            "job,owner,model / chat,ops,a/x / ,,b/y / tag,web,a/x",
            "b/y",
            "chat,ops,b/y / tag,web,a/x",
        ),
        (
            "job,owner,model / chat,ops,a/x / ,,b/y / tag,web,a/x",
            "c/z,b/y,a/x",
            "chat,ops,c/z / ,,b/y / ,,a/x / tag,web,a/x",
        ),
        ("job,model,model notes,fallback,fallback notes / chat,a/x,on x,b/y,on y", "b/y,a/x", "chat,b/y,on y,a/x,on x"),
        ("job,owner,model / chat,ops,a/x / ,,b/y / tag,,a/x", "b/y", "chat,ops,b/y / tag,,a/x"),
        ("job,model,key / chat,a/x,A / tag,b/y,B", "c/z,a/x", "chat,c/z, / chat,a/x,A / tag,b/y,B"),
        ("job,on,model / chat,yes,a/x / chat,yes,b/y", "a/x,b/y,c/z", "chat,yes,a/x / chat,yes,b/y / chat,yes,c/z"),
        ("job,model,notes / chat,a/x → b/y,both", "b/y,c/z,a/x", "chat,b/y → c/z → a/x,both"),
        ("job,model,fallback,notes / chat,a/x,-,n / tag,a/x,b/y|c/z,", "b/y", "chat,b/y,-,n / tag,a/x,b/y|c/z,"),
    ],
)
def test_a_sheet_changes_in_the_cells_that_were_asked_for(before, models, after, write, cli):
    path = write("lists.csv", before.replace(" / ", "\n"))
    assert cli("edit", path, "--list", "chat", models, "--apply").code in (0, 1)
    header = "" if after.startswith("Task") else before.partition(" / ")[0] + " / "
    assert path.read_text() == (header + after).replace(" / ", "\n")


def test_a_model_that_stays_in_a_document_keeps_its_text(write):
    kept = "  - {model: azure/prod, effort: low, same_as: gpt-5, price: {input: 1.50, output: 2}}  # ours\n"
    path = write("lists.yaml", f"router: 1\njobs:\n  chat:\n{kept}  - gpt-4o  # old\n  tag: gpt-4o\n")
    cs.draft(path).with_list("chat", ["claude-sonnet-5", "azure/prod"]).without_job("tag").apply()
    assert path.read_text() == f"router: 1\njobs:\n  chat:\n  - claude-sonnet-5\n{kept}"


def test_a_model_that_stops_sharing_keeps_its_comments(write):
    shared = "      # ticket\n      - {model: a/x, weight: 3}  # most\n      - model: b/y  # few\n        weight: 1\n"
    path = write("lists.yaml", f"router: 1\njobs:\n  chat:\n  - share:\n{shared}  - c/z\n")
    cs.draft(path).with_list("chat", ["a/x", "c/z", "b/y"]).apply()
    assert path.read_text().partition("chat:\n")[2] == (
        "  # ticket\n  - {model: a/x, weight: 3}  # most\n  - c/z\n  - model: b/y  # few\n    weight: 1\n"
    )


@pytest.mark.parametrize(
    ("policy", "job", "overrides"),
    [
        ("router/fallbacks.csv", "Translate", "Translate,gpt-5"),
        ("model-council.ts", "adjudication", "adjudication,haiku"),
    ],
)
def test_a_job_is_not_removed_from_under_an_override_set(policy, job, overrides, write, cli, tmp_path):
    path = shutil.copy(DATA / policy, tmp_path)
    sets = write("sets.csv", f"override_set,job,model\nx,{overrides}\n")
    ran = cli("edit", path, "--overrides", sets, "--remove-job", job, "--apply")
    assert ran.code == 2 and "edit that first" in ran.err and "sets.csv, line 2" in ran.err
    assert job in cs.load(path).jobs


def test_a_cell_that_is_merged_over_several_jobs_outlives_the_first(write):
    path = write("lists.csv", "area,job,model\nops,a,a/x\nsupport,b,a/x\n,c,a/x\n")
    cs.draft(path).without_job("b").without_job("a").apply()
    assert path.read_text() == "area,job,model\nsupport,c,a/x\n"


def test_a_sheet_gets_no_formula(write):
    assert "as a formula" in refusal(cs.draft(write("long.csv", LONG)).with_list, "=SUM(A1)", ["a/x"])


def test_the_explorer_reorders_adds_and_switches_off(tmp_path):
    explorer = cs.widgets.Explorer(shutil.copy(DATA / "router/fallbacks.csv", tmp_path))
    explorer.use("Move gpt-5.6-terra on openai up")
    assert explorer.policy.explain("Answer a customer").model == "gpt-5.6-terra"
    explorer.choose("Translate", "all-up")
    explorer.use("Fallback", "no such thing")
    explorer.use("Add")
    assert "cannot tell who serves" in explorer._side
    explorer.use("Fallback", "claude-haiku-4-5 on anthropic")
    explorer.use("Add")
    explorer.use("Switch off", "google")
    served = explorer.result.query("job == 'Translate'").set_index("scenario")["runnable"].to_dict()
    assert served == {"no-google": True, "no-anthropic+google": False, "no-google+openai": True}
    assert len(explorer.draft.edits) == 2


def test_every_cell_shows_what_the_sweep_says_and_costs_follow_the_switches():
    project = cs.load_project(DATA / "router")
    shown = project.grid().frame().set_index(["job", "scenario"])["provider"]
    swept = project.policy.sweep().groupby(["job", "scenario"], observed=True)["provider"].first()
    assert shown.astype(object).fillna("").to_dict() == swept.astype(object).fillna("").to_dict()

    explorer = cs.widgets.Explorer(project)
    explorer.use("Switch off", "anthropic")
    totals = cs.cost(project.policy, project.traffic, scenarios="no-anthropic+openai").totals()
    assert f"${totals['cost'].iloc[-1]:,.0f}, " in explorer._main


def test_a_config_draft_has_what_the_edit_does_to_the_jobs_that_fall_back_to_it(config):
    draft = cs.draft(config).with_list("general", [*cs.load(config).jobs["general"], *cs.load(config).jobs["redact"]])
    assert [each.rank for each in draft.policy.jobs["general"]] == [1, 2]
    assert set(draft.frame()["job"]) == {"general", "chat", "code-review"}
    draft.apply()
    assert cs.load(config) == draft.policy
    chat = draft.policy.jobs["chat"]
    assert "follows the fallbacks of each" in refusal(cs.draft(config).with_list, "chat", chat[:-1])


def test_reading_again_warns_of_an_edit_that_replaces_another(write):
    path = write("cell.csv", ONE_CELL)
    draft = cs.draft(path).with_list("tag", ["mistral/a"])
    cs.draft(path).with_list("tag", ["mistral/b"]).apply()
    assert "changed since it was read" in refusal(draft.apply)
    with pytest.warns(cs.InputWarning, match="tag changed in the files too"):
        draft.read_again()

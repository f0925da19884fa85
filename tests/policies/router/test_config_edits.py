"""Edits to a LiteLLM config, read back with plain PyYAML."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from random import Random

import pytest
import yaml

import councilsim as cs
from tests.policies.router.samples import random_config
from tests.support import refusal

CONFIG = """\
model_list:
  - model_name: chat
    litellm_params:
      model: anthropic/claude-sonnet-4-6
      api_key: os.environ/ANTHROPIC_KEY
      timeout: 30  # seconds
  # The same model as long, on another account.
  - model_name: kimi
    litellm_params:
      model: moonshot/kimi-k2.5
      api_key: os.environ/KIMI_KEY
  - model_name: long
    litellm_params:
      model: moonshot/kimi-k2.5
      api_key: os.environ/LONG_KEY
  - model_name: gpt
    litellm_params:
      model: openai/gpt-5.6-terra
      api_key: os.environ/OPENAI_KEY
      reasoning_effort: low
    model_info:
      id: gpt-1
  - model_name: local
    litellm_params:
      model: ollama/qwen3
      api_base: http://gpu:11434
router_settings:
  fallbacks:
    - chat:
        - long  # has room
        - elsewhere  # in the database
        - gpt  # dear
    - gpt:
        - local
  context_window_fallbacks:
    - local: [gpt-1, long]
"""
LOCAL = "  - model_name: local\n    litellm_params:\n      model: ollama/qwen3\n      api_base: http://gpu:11434\n"


def group(name, *params):
    return f"  - model_name: {name}\n    litellm_params:\n" + "".join(f"      {each}\n" for each in params)


@pytest.fixture
def edited(write, cli):
    def edit(*arguments, text=CONFIG):
        path = write("config.yaml", text)
        ran = cli("edit", path, *arguments, "--apply")
        assert ran.code in (0, 1), ran.err
        return path.read_text()

    return edit


@pytest.mark.parametrize(
    ("edit", "replacements"),
    [
        (
            "--fallbacks chat gpt,long,kimi",
            {CONFIG[CONFIG.index("long  # has") : CONFIG.index("gpt  # dear")]: ""}
            | {"# dear\n": "# dear\n        - long  # has room\n        - kimi\n"},
        ),
        ("--fallbacks gpt ,", {"    - gpt:\n        - local\n": ""}),
        ("--fallbacks kimi gpt", {"        - local\n": "        - local\n    - kimi:\n        - gpt\n"}),
        # The model that stays keeps its group, and the names that the file does not define stay too.
        ("--list chat claude-sonnet-4-6,kimi-k2.5", {"        - gpt  # dear\n": ""}),
        # What gpt falls back to is not written out.
        ("--list chat claude-sonnet-4-6,gpt-5.6-terra,qwen3", {"        - long  # has room\n": ""}),
        ("--list gpt gpt-6,qwen3", {"openai/gpt-5.6-terra": "openai/gpt-6"}),
        (
            "--list gpt gpt-5.6-terra,qwen3,gpt-4o,ollama/phi4",
            {
                "        - local\n": "        - local\n        - gpt-4o\n        - phi4\n",
                LOCAL: LOCAL
                + group("gpt-4o", "model: openai/gpt-4o", "api_key: os.environ/OPENAI_KEY")
                + group("phi4", "model: ollama/phi4", "api_base: http://gpu:11434"),
            },
        ),
        (
            "--list tag mistral/small,ollama/qwen3",
            {LOCAL: LOCAL + group("tag", "model: mistral/small")}
            | {"        - local\n": "        - local\n    - tag:\n        - local\n"},
        ),
        (
            "--list local mistral/small,qwen3",
            {LOCAL: LOCAL + "      order: 2\n" + group("local", "model: mistral/small", "order: 1")},
        ),
        (
            "--remove-job gpt",
            {CONFIG[CONFIG.index("  - model_name: gpt") : CONFIG.index(LOCAL)]: "", "gpt-1, long": "long"}
            | {"        - gpt  # dear\n    - gpt:\n        - local\n": ""},
        ),
        ("--remove-job kimi", {CONFIG[CONFIG.index("  # The same") : CONFIG.index("  - model_name: long")]: ""}),
    ],
)
def test_an_edit_changes_what_was_asked_and_nothing_else(edit, replacements, edited):
    expected = CONFIG
    for old, new in replacements.items():
        expected = expected.replace(old, new)
    assert edited(*edit.split()) == expected


@pytest.mark.parametrize(
    ("method", "job", "names", "said"),
    [
        ("with_fallbacks", "chat", ["locl"], "Did you mean 'local'?"),
        ("with_fallbacks", "caht", ["local"], "Did you mean 'chat'?"),
        ("with_fallbacks", "chat", ["chat"], "never tries a name twice"),
        ("with_fallbacks", "chat", ["gpt", "gpt"], "never tries a name twice"),
        ("with_fallbacks", "chat", [1], "Give each as text"),
        ("with_list", "local", ["qwen3", "moonshot/kimi-k2.5"], "kimi, long each have"),
        ("with_list", "local", ["qwen3", "moonshot/kimi-k3"], "different keys or servers"),
        ("with_list", "chat", ["kimi-k2.5", "claude-sonnet-4-6"], "own deployments first"),
        ("with_list", "chat", ["claude-sonnet-4-6", "kimi-k2.5", "gpt-5.6-terra"], "the fallbacks of each fallback"),
        ("with_list", "chat", ["claude-sonnet-4-6", "nobody/x"], "no provider for nobody/x"),
    ],
)
def test_what_cannot_be_written_is_refused_when_it_is_made(method, job, names, said, write):
    assert said in refusal(getattr(cs.draft(write("config.yaml", CONFIG)), method), job, names)


def test_of_two_groups_with_one_model_the_one_that_was_given_stays(write):
    draft = cs.draft(write("config.yaml", CONFIG)).with_fallbacks("local", ["kimi", "long"]).apply()
    own, _, long = draft.policy.jobs["local"]
    assert draft.with_list("local", [own, long]).edits[0].code == "with_fallbacks(job='local', names=['long'])"


def test_a_name_that_another_list_leads_to_is_removed_and_that_is_said(write):
    draft = cs.draft(write("config.yaml", CONFIG)).with_fallbacks("chat", ["gpt", "local"]).apply()
    shorter = draft.with_list("chat", draft.policy.jobs["chat"][:-1])
    assert shorter.policy == draft.policy and "still lead it to local" in shorter.edits[0].words
    assert shorter.apply().policy.fallback_names["chat"] == ("gpt",)


def test_an_edit_through_an_anchor_keeps_every_type(edited):
    settings = "litellm_settings: &s\n  drop_params: false\n  num_retries: 2\n  fallbacks: [{chat: [gpt]}]\n"
    text = CONFIG.partition("router_settings")[0] + settings + "router_settings: *s\n"
    expected = json.loads(json.dumps(yaml.safe_load(text)))
    expected["router_settings"]["fallbacks"] = [{"chat": ["local"]}]
    assert yaml.safe_load(edited("--fallbacks", "chat", "local", text=text)) == expected


def test_a_model_gets_a_group_though_a_wildcard_matches_every_name(edited):
    text = CONFIG.replace(LOCAL, LOCAL + group('"*"', 'model: "groq/*"'))
    added = yaml.safe_load(edited("--list", "local", "qwen3,mistral/small", text=text))["model_list"][-1]
    assert added == {"model_name": "small", "litellm_params": {"model": "mistral/small"}}


def test_a_new_list_takes_a_target_of_the_default_list_with_its_parameters(edited):
    text = CONFIG.replace("    - gpt:\n", "    - '*': [{model: gpt, temperature: 0}]\n    - gpt:\n")
    lists = yaml.safe_load(edited("--fallbacks", "kimi", "local,gpt", text=text))["router_settings"]["fallbacks"]
    assert lists[-1] == {"kimi": ["local", {"model": "gpt", "temperature": 0}]}


TWO_KEYS = """\
model_list:
  - {model_name: chat, litellm_params: {<<: &gpt {model: openai/gpt-5.6-terra}, api_key: os.environ/ONE}}
  - {model_name: chat, litellm_params: {<<: *gpt, api_key: os.environ/TWO}}
  - {model_name: cloud, litellm_params: {model: bedrock/us.anthropic.claude-sonnet-4-6, aws_role_name: r, rpm: 5}}
  - {model_name: gated, litellm_params: {model: openai/gpt-5.6-luna, api_base: "https://gate.example/v1"}}
"""


def parameters(text, job):
    return [each["litellm_params"] for each in yaml.safe_load(text)["model_list"] if each["model_name"] == job]


@pytest.mark.parametrize(("button", "key"), [("", "TWO"), (" (2)", "ONE")])
def test_of_two_deployments_that_differ_in_their_keys_the_same_one_goes_every_time(button, key, write):
    explorer = cs.widgets.Explorer(write("config.yaml", TWO_KEYS))
    explorer.use(f"Remove openai/gpt-5.6-terra{button}")
    names = {"cs": cs}
    exec(explorer.draft.code, names)
    for draft in (explorer.draft, names["draft"], explorer.draft.without_job("cloud").without(1)):
        assert [each["api_key"] for each in parameters(draft.rewrites()[0].data, "chat")] == [f"os.environ/{key}"]


def test_a_name_stands_for_all_of_a_group_s_deployments_of_it(edited):
    lists = ("--list", "chat", "gpt-5.6-terra,openai/gpt-5.6-luna", "--list", "cloud")
    text = edited(*lists, "bedrock/us.anthropic.claude-sonnet-4-6,openai/gpt-5.6-terra", text=TWO_KEYS)
    assert text.startswith(TWO_KEYS)
    assert yaml.safe_load(text)["router_settings"] == {"fallbacks": [{"chat": ["gated"]}, {"cloud": ["chat"]}]}


def test_a_new_model_stays_behind_the_gateway_and_a_new_group_has_the_credentials(edited):
    text = edited("--list", "gated", "openai/gpt-6", "--list", "new", "bedrock/amazon.nova-pro-v1:0", text=TWO_KEYS)
    assert parameters(text, "gated") == [{"model": "openai/gpt-6", "api_base": "https://gate.example/v1"}]
    assert parameters(text, "new") == [{"model": "bedrock/amazon.nova-pro-v1:0", "aws_role_name": "r"}]


BALANCED = "model_list:\n" + "".join(
    group("a", f"model: {model}", f"api_key: K{number}", f"ORDER{number}")
    for number, model in enumerate(["openai/gpt-5", "anthropic/claude-sonnet-5", "openai/gpt-5", "openai/gpt-4o"])
)


@pytest.mark.parametrize("setting", [r"order: \g<1>0", r"weight: 1\1", "timeout: 5"])
def test_a_group_keeps_its_balance_when_its_last_model_is_replaced(setting, edited):
    text = re.sub(r"ORDER(\d)", setting, BALANCED).replace("order: 00", "order: 5")
    assert edited("--list", "a", "gpt-5,claude-sonnet-5,gpt-6", text=text) == text.replace("gpt-4o", "gpt-6")
    assert edited("--list", "a", "gpt-5,claude-sonnet-5,gpt-4o,xai/grok-4", text=text).startswith(text)


def test_deployments_that_change_places_keep_their_numbers(edited):
    text = "model_list:\n" + group("a", "model: xai/a", "order: 10") + group("a", "model: groq/b", "order: 20")
    swapped = edited("--list", "a", "groq/b,xai/a", text=text)
    assert [each["order"] for each in parameters(swapped, "a")] == [20, 10]


def test_a_list_that_two_jobs_match_is_left_to_the_other(edited):
    text = CONFIG.replace("model_name: kimi", "model_name: azure/gpt")
    assert edited("--fallbacks", "azure/gpt", "long", text=text) == text.replace(
        "        - local\n", "        - local\n    - azure/gpt:\n        - long\n"
    )


def test_the_last_list_to_go_uncovers_no_others(edited):
    lists = "router_settings: {fallbacks: [{chat: [gpt]}]}\nlitellm_settings: {fallbacks: [{kimi: [gpt]}]}\n"
    text = CONFIG.partition("router_settings")[0] + lists
    assert edited("--fallbacks", "chat", "", text=text) == text.replace("chat: [gpt]", "chat: []")


def test_each_change_goes_into_the_file_that_holds_it(git, write):
    models, _, settings = CONFIG.partition("router_settings")
    write("models.yaml", models)
    write("settings.yaml", f"router_settings{settings}")
    main = write("config.yaml", "include: [models.yaml, settings.yaml]\n")
    draft = cs.draft("config.yaml").without_job("kimi").with_list("new", ["gpt-4o", "ollama/qwen3"])
    draft.save("a.patch")
    git("apply", "a.patch")
    assert cs.load(main) == draft.policy and main.read_text() == "include: [models.yaml, settings.yaml]\n"
    assert "model_list" not in (main.parent / "settings.yaml").read_text()


def test_the_explorer_edits_names_and_groups(write):
    path = write("config.yaml", CONFIG)
    explorer = cs.widgets.Explorer(path)
    explorer.choose("chat", "all-up")
    for label, value in [
        *[("Move gpt up", None), ("Remove elsewhere", None)],
        *[("Fallback", "kimi"), ("Add", None), ("Fallback", "gpt-4o"), ("Add", None)],
        *[("New job", "tag"), ("Its model", "mistral/small"), ("Add the job", None)],
    ]:
        explorer.use(label, value)
        assert explorer.message == ""
    explorer.use("Fallback", "nobody/x")
    explorer.use("Add")
    assert "no provider" in explorer.message
    explorer.choose("local", "all-up")
    explorer.use("Remove this job")
    shown = explorer.policy
    explorer.use("Keep")
    explorer.use("Apply")
    assert cs.load(path) == shown and list(shown.jobs) == ["chat", "kimi", "long", "gpt", "gpt-4o", "tag"]
    assert yaml.safe_load(path.read_text())["router_settings"]["fallbacks"] == [
        {"chat": ["long", "gpt", "kimi", "gpt-4o"]}
    ]


def with_comments(config):
    """Each name in a list has a comment that repeats it."""
    return re.sub(r"(?m)^( *- )([\w./-]+)$", r"\1\2  # about \2", yaml.safe_dump(config, sort_keys=False))


def in_a_config_map(config):
    return "kind: ConfigMap\ndata:\n  config.yaml: |\n" + re.sub(r"(?m)^(?=.)", "    ", with_comments(config))


def with_anchors(config):
    """Another section merges in all that the router's has, and must not follow its edits."""
    text = yaml.safe_dump(config, sort_keys=False, default_flow_style=None, width=10_000)
    return text.replace("router_settings:", "router_settings: &shared") + "notes:\n  <<: *shared\n  kept: false\n"


FORMS = {
    "config.yaml": with_comments,
    "crlf.yaml": lambda config: with_comments(config).replace("\n", "\r\n"),
    "map.yaml": in_a_config_map,
    "quoted.yaml": lambda config: json.dumps({"kind": "ConfigMap", "data": {"config.yaml": with_comments(config)}}),
    "anchors.yaml": with_anchors,
    "config.json": lambda config: json.dumps(config, indent=2),
}


def config_text(path):
    top = yaml.safe_load(path.read_text())
    return top["data"]["config.yaml"] if "data" in top else path.read_text()


def typed_data(text):
    return json.dumps(yaml.safe_load(text), sort_keys=True)


@pytest.mark.filterwarnings("ignore::councilsim.InputWarning")
@pytest.mark.parametrize("name", FORMS)
def test_a_swap_or_a_removal_changes_only_that_list(name, write):
    tried = 0
    for seed in range(60):
        random = Random(seed)
        config = random_config(random) | {"general_settings": {"flag": False, "count": 2, "text": "2"}}
        path = write(name, FORMS[name](deepcopy(config)))
        expected = json.loads(typed_data(config_text(path)))
        lists = expected["router_settings"].get("fallbacks") or expected["litellm_settings"]["fallbacks"]
        ((job, targets),) = random.choice(lists).items()
        names = [target["model"] if isinstance(target, dict) else target for target in targets]
        if len(set(names)) < max(len(names), 2) or job == "*" or sum(job in entry for entry in lists) > 1:
            continue
        order = random.sample(range(len(names)), len(names) - random.randint(0, 1))
        targets[:] = [targets[place] for place in order]
        cs.draft(path).with_fallbacks(job, [names[place] for place in order]).apply()
        assert typed_data(config_text(path)) == json.dumps(expected, sort_keys=True), seed
        assert all(item == about for item, about in re.findall(r"(?m)(\S*) *# about (\S+)", config_text(path)))
        tried += 1
    assert tried > 10


def random_edit(random, draft):
    job = random.choice([job for job in draft.policy.jobs if "*" not in job])
    candidates = draft.policy.jobs[job]
    models = [*random.sample(candidates, random.randint(0, min(len(candidates), 3))), "xai/grok-4"]
    return random.choice(
        [
            lambda: draft.with_fallbacks(job, random.sample(list(draft.policy.jobs), random.randint(0, 2))),
            lambda: draft.with_list(job, sorted(models[:-1], key=candidates.index) + models[-1:]),
            lambda: draft.with_list(job, random.sample(models, len(models))),
            lambda: draft.with_list(f"{job}-2", ["openai/gpt-4o", "groq/other"]),
            lambda: draft.without_job(job),
            lambda: draft.retire("gpt-4o", "gpt-7"),
        ]
    )()


def randomly_edited_config(random, path):
    """A draft with up to four random edits of a config. Those that it refuses are left out."""
    draft = cs.draft(path)
    for _ in range(4):
        with suppress(cs.InputError):
            draft = random_edit(random, draft)
    return draft


@pytest.mark.parametrize("name", FORMS)
def test_the_verdict_is_that_of_the_file_that_is_written(name, write):
    edits = 0
    for seed in range(15):
        random = Random(seed)
        path = write(name, FORMS[name](random_config(random)))
        before = cs.load(path)
        draft = randomly_edited_config(random, path)
        names = {"cs": cs}
        exec(draft.code, names)
        assert names["draft"].rewrites() == draft.rewrites(), seed
        draft.apply()
        assert cs.load(path) == draft.policy and cs.diff(before, cs.load(path)).verdict == draft.diff.verdict
        edits += len(draft.edits)
    assert edits > 30

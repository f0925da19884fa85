"""A router's model is retired in one patch, in each format."""

import json
import re
import shlex
from random import Random

import pytest

import councilsim as cs
from tests.policies.router.test_draft import FILES
from tests.support import DATA, codes, refusal, rows_of

CONFIG = """model_list:
  - model_name: gpt-4o  # what callers ask for
    litellm_params: &main
      model: openai/gpt-4o
      api_key: sk-s3cret
  - model_name: copy
    litellm_params: *main
  - model_name: cloud
    litellm_params: {model: "azure/gpt-4o-2024-08-06", api_base: "https://me:s3cret@eu.openai.azure.com"}
    model_info: {base_model: azure/gpt-4o}
  - model_name: small
    litellm_params: {model: gpt-4o-mini}
  - model_name: "anthropic/*"
    litellm_params: {model: "anthropic/*"}
router_settings:
  fallbacks:
    - small: [gpt-4o, anthropic/claude-sonnet-4-6]
    - cloud: [{model: anthropic/claude-sonnet-4-6, api_key: sk-s3cret}]
"""
CONFIG_MAP = "kind: ConfigMap\ndata:\n  config.yaml: |\n" + "".join(f"    {line}\n" for line in CONFIG.splitlines())
POLICIES = FILES | {
    "litellm.yaml": (DATA / "router/litellm.yaml").read_text().replace("      api_key:", "      # api_key:"),
    "saved.json": json.dumps(cs.load(DATA / "router/fallbacks.csv").as_document(), indent=1),
}


def models(router, job):
    return [each.model for each in router.jobs[job]]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("name", POLICIES)
def test_the_patch_gives_exactly_the_retirement(name, seed, git, write):
    random = Random(seed)
    path = write(name, POLICIES[name].replace("\n", "\r\n" if seed % 2 else "\n"))
    router = cs.load(name)
    job = next(iter(router.jobs))
    for number in range(2):
        write(f"sets/{number}.csv", f"override_set,job,model\nset{number},{job},{models(router, job)[-number]}\n")
    draft = cs.draft(name, "sets")
    old = random.choice([model for model in draft.models if "bedrock" not in model and "llama" not in model])
    new = random.choice(["claude-opus-6", "gpt-7", "gemini/gemini-4-pro", "mistral/mistral-large"])
    draft = draft.retire(old, new)
    draft.save("retire.patch")
    git("apply", "retire.patch")

    assert cs.load(name) == draft.policy == router.retire(old, new)
    assert cs.draft(name, "sets").overrides.sets == draft.overrides.sets
    assert old not in cs.draft(name, "sets").models
    before, after = POLICIES[name].splitlines(), path.read_text().splitlines()
    assert len(before) == len(after)
    assert re.findall("#.*", POLICIES[name]) == re.findall("#.*", path.read_text())
    assert all(old in was or "provider" in was for was, now in zip(before, after) if was != now)


@pytest.mark.parametrize("text", [CONFIG, CONFIG_MAP])
def test_every_spelling_moves_and_stays_on_its_provider(text, git, write, tmp_path):
    path = write("config.yaml", text)
    git.commit()
    draft = cs.draft("config.yaml").retire("gpt-4o", "gpt-7").retire("claude-sonnet-4-6", "claude-sonnet-5")
    assert set(draft.still_naming["file"]) == {"config.yaml"} and len(draft.still_naming) == 2
    draft.save("retire.patch")
    assert "s3cret" not in (tmp_path / "retire.patch").read_text() + str(draft) + str(draft.preview())
    git("apply", "retire.patch")
    expected = re.sub(r"/gpt-4o(-2024-08-06)?", "/gpt-7", text).replace("sonnet-4-6", "sonnet-5")
    assert path.read_text() == expected


def test_a_prefix_narrows_it_to_one_provider(write):
    router = cs.load(write("config.yaml", CONFIG)).retire("azure/gpt-4o", "gpt-7")
    assert (models(router, "cloud")[0], models(router, "copy")) == ("azure/gpt-7", ["openai/gpt-4o"])


def test_included_files_are_edited_too(git, write):
    write("config.yaml", "include: [more.yaml]\nmodel_list: [{model_name: a, litellm_params: {model: gpt-4o}}]\n")
    write("more.yaml", "model_list: [{model_name: b, litellm_params: {model: openai/gpt-4o}}]\n")
    cs.draft("config.yaml").retire("gpt-4o", "gpt-7").apply()
    assert cs.load("config.yaml").catalogue()["model"].tolist() == ["openai/gpt-7", "openai/gpt-7"]


def test_one_provider_s_key_is_never_left_beside_another_s_model(write):
    draft = cs.draft(write("config.yaml", CONFIG))
    assert models(draft.policy.retire("openai/gpt-4o", "claude-sonnet-5"), "copy") == ["anthropic/claude-sonnet-5"]
    assert "line 5: this setting may be for openai" in refusal(draft.retire, "openai/gpt-4o", "claude-sonnet-5")


def test_bedrock_s_id_is_never_guessed():
    router = cs.load(DATA / "router/litellm.yaml")
    assert models(router.retire("claude-sonnet-4-6", "claude-sonnet-5"), "chat")[:2] == [
        "anthropic/claude-sonnet-5",
        "bedrock/us.anthropic.claude-sonnet-4-6",
    ]
    assert "would not know the name" in refusal(router.retire, "bedrock/claude-sonnet-4-6", "claude-sonnet-5")
    moved = router.retire("claude-sonnet-4-6", "us.anthropic.claude-sonnet-5")
    assert models(moved, "chat")[:2] == ["anthropic/claude-sonnet-4-6", "bedrock/us.anthropic.claude-sonnet-5"]


def test_a_name_that_says_where_it_runs_goes_on_saying_so(write):
    path = write("lists.csv", "job,model,fallback\nchat,GPT-5.6 Terra (Azure),Azure GPT-5.6 Terra > gpt-5.6-terra\n")
    cs.draft(path).retire("gpt-5.6-terra", "gpt-7").apply()
    assert path.read_text() == "job,model,fallback\nchat,gpt-7 (Azure),Azure gpt-7 > gpt-7\n"


def test_a_sheet_s_secret_stays_out_of_the_patch(git, write):
    path = write("lists.csv", "job,model,API key\nchat,gpt-4o,sk-s3cret\n")
    patch = write("retire.patch", cs.draft(path).retire("gpt-4o", "gpt-7").patch())
    git("apply", "retire.patch")
    assert "s3cret" not in patch.read_text()
    assert path.read_text() == "job,model,API key\nchat,gpt-7,sk-s3cret\n"


def test_each_remedy_is_a_command_that_mends_its_finding(git, write, cli):
    write("lists.csv", "job,provider,model\nchat,azure,gpt-4o-2024-05-13\ntag,openai,gpt-4o-2024-05-13\n")
    remedies = {each.code: each.remedy for each in cs.check("lists.csv")}
    for code in ("model-retiring", "model-retired"):
        assert code in codes(cs.check("lists.csv"))
        assert cli(*shlex.split(remedies[code].partition(": councilsim ")[2])).code == 0
        git("apply", "retire.patch")
        assert code not in codes(cs.check("lists.csv"))
    assert [row["provider"] for row in rows_of(cs.load("lists.csv").catalogue())] == ["azure", "openai"]


def test_a_model_that_no_list_has_is_refused():
    assert "Did you mean" in refusal(cs.load(DATA / "router/fallbacks.csv").retire, "gpt-5.6-tera", "gpt-7")


@pytest.mark.parametrize(
    "note",
    [
        "log in as ops with hunter2",
        "sk-proj-abcdefghij0123456789",
        "password: hunter2",
        "https://me:hunter2@example.com",
    ],
)
def test_a_secret_in_a_note_stays_out_of_the_patch(note, git, write):
    path = write("lists.csv", f"job,model,notes\nchat,gpt-4o,\ntag,gpt-5,{note}\n")
    patch = write("retire.patch", cs.draft(path).retire("gpt-4o", "gpt-7").patch())
    git("apply", "retire.patch")
    assert note not in patch.read_text() and path.read_text().endswith(f"gpt-7,\ntag,gpt-5,{note}\n")


def test_any_setting_that_may_be_one_provider_s_stops_a_move_to_another(write):
    entry = "model_list: [{model_name: a, litellm_params: {model: openai/gpt-4o, rpm: 9, MORE}}]"
    moved = cs.draft(write("a.yaml", entry.replace("MORE", "timeout: 5"))).retire("gpt-4o", "claude-sonnet-5")
    assert "anthropic/claude-sonnet-5" in moved.patch()
    kept = cs.draft(write("b.yaml", entry.replace("MORE", "extra_headers: {a: b}")))
    assert "this setting may be for openai" in refusal(kept.retire, "gpt-4o", "claude-sonnet-5")


def test_a_deployment_with_a_name_of_its_own_is_never_passed_over_in_silence(write):
    config = CONFIG.replace("azure/gpt-4o-2024-08-06", "azure/prod")
    draft = cs.draft(write("config.yaml", config))
    assert draft.retire("gpt-4o", "gpt-7").edits[0].words == "gpt-4o → gpt-7, but not as azure/prod"
    assert "azure/prod is a deployment of azure/gpt-4o" in refusal(draft.retire, "azure/gpt-4o", "gpt-7")


def test_a_placeholder_or_a_slip_is_no_successor(write, cli):
    path = write("lists.csv", "job,model,fallback\nchat,gpt-4o,claude-sonnet-4-6\n")
    assert "in place of NEW" in refusal(cs.load(path).retire, "gpt-4o", "NEW")
    assert "Did you mean claude-sonnet-4-6" in refusal(cs.load(path).retire, "gpt-4o", "claude-sonet-4-6")
    assert "cannot tell who serves 'gtp-7'" in refusal(cs.draft(path).retire, "gpt-4o", "gtp-7")
    assert cli("edit", path, "--retire", "gpt-4o", "gpt-7", "--set", "a").code == 2


def test_a_deployments_name_is_never_written_as_its_base_model(write):
    entry = "{model_name: a, litellm_params: {model: azure/prod}, model_info: {base_model: azure/gpt-5.1}}"
    text = f"model_list:\n- {entry}\n"
    draft = cs.draft(write("config.yaml", text))
    assert "Edit the deployment's model and base_model by hand" in refusal(draft.retire, "azure/prod", "azure/next")
    assert "base_model: azure/gpt-5.6-terra" in draft.retire("azure/prod", "azure/gpt-5.6-terra").patch()

"""A secret anywhere in a config reaches no output, and no error."""

import pickle
import warnings
from random import Random

import pytest

import councilsim as cs
from tests.policies.router.samples import EXAMPLE
from tests.support import policy_from

SECRET = "hunter2Xq"
CONFIG = """\
model_list:
  - model_name: chat
    litellm_params:
      model: openai/gpt-5
      api_key: SECRET
      api_base: https://SECRET:SECRET@proxy.example.com/SECRET?key=SECRET#SECRET
      extra_headers: {Authorization: Bearer SECRET, SECRET: SECRET}
      tags: [SECRET]
      fallbacks: [{model: other, api_key: SECRET}]
    model_info: {description: SECRET, id: SECRET}
  - model_name: other
    litellm_params:
      model: bedrock/x
      aws_region_name: SECRET
      aws_secret_access_key: "SECRET"
  - {model_name: a, litellm_params: {model: openai/x, api_base: "${BASE:-https://SECRET@h}"}}
  - {model_name: b, litellm_params: {model: openai/x, api_base: "https://SECRET:1/2@h"}}
  - {model_name: c, litellm_params: {model: openai/x, api_base: SECRET}}
  - {model_name: d, litellm_params: {model: openai/x, api_base: "https://h:SECRET/v1"}}
  - {model_name: e, litellm_params: {model: x, custom_llm_provider: SECRET}}
  - {model_name: f, litellm_params: {model: "${MODEL}", api_base: "http://u:${P:-SECRET}@h/SECRET"}}
router_settings:
  routing_strategy: SECRET
  redis_password: SECRET
  SECRET: SECRET
  SECRET: again
  fallbacks:
    - chat: [{model: other, api_key: SECRET}]
litellm_settings:
  max_budget: SECRET
general_settings:
  master_key: SECRET # SECRET
  database_url: postgres://u:SECRET@db/x
environment_variables: {TOKEN: SECRET}
""".replace("SECRET", SECRET)


def everything_said_about(text):
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            router = policy_from(text, "config.yaml")
        except cs.InputError as error:
            return str(error)
    diff = cs.diff(cs.load(EXAMPLE), router)
    said = [diff, diff.details(), cs.check(router).frame().to_csv(), cs.report(router).markdown()]
    said += [pickle.dumps(router), *(each.message for each in warned)]
    return "".join(map(str, said))


def test_no_command_shows_a_secret(cli, write, tmp_path):
    path = write("config.yaml", CONFIG)
    for command in (["sweep"], ["catalogue"], ["check"], ["resilience"], ["diff", EXAMPLE]):
        for format in ("text", "json"):
            ran = cli(*command, path, "--format", format)
            assert ran.code in (0, 1)
            assert SECRET.lower() not in (ran.out + ran.err).lower()
    for command, name in (("report", "report.html"), ("edit", "copy.yaml")):
        assert cli(command, path, "-o", tmp_path / name).code == 0
        assert SECRET.lower() not in (tmp_path / name).read_text().lower()
    assert "proxy.example.com" in cli("explain", path, "chat").out


@pytest.mark.parametrize("mark", ["*", "!", "&", "@", "%", "[", "{", '"', "`", "|", "!!", "a: ", "\t"])
def test_nor_does_a_parse_error(mark):
    assert SECRET not in everything_said_about(CONFIG.replace(f"api_key: {SECRET}\n", f"api_key: {mark}{SECRET}\n"))


@pytest.mark.parametrize("key", ["order", "weight", "rpm"])
def test_nor_does_a_number_that_is_not_one(key):
    assert everything_said_about(CONFIG.replace("api_key:", f"{key}:", 1)).endswith("must be a number. Write it out.")


def test_nor_does_a_damaged_file():
    random = Random(0)
    # Not the @ or the /: without those, a user's name or a path really is part of the host.
    marks = [position for position, character in enumerate(CONFIG) if character in ':\n-{}[],"']
    for position in marks:
        damaged = CONFIG[:position] + random.choice(["", " ", "\n", ":"]) + CONFIG[position + 1 :]
        assert SECRET.lower() not in everything_said_about(damaged).lower(), damaged[position - 60 : position + 60]

"""Fresh random configs, put to the real LiteLLM. `make litellm-test` runs this. SEED repeats a run."""

import json
import os
import subprocess
from pathlib import Path
from random import Random, randrange

import yaml

from tests.policies.router.samples import MODELS, positions_serving, random_config
from tests.policies.router.test_config_edits import randomly_edited_config, with_comments
from tests.support import ROOT, policy_from

PYTHON = ROOT / "build/litellm/bin/python"
CONFIGS = int(os.environ.get("CONFIGS", 100))
# What a caller might ask a wildcard for. No list has one of these as its key.
CALLED_AS = {"anthropic/*": "anthropic/claude-sonnet-4-6", "groq/*": "groq/other", "openai/*": "openai/gpt-5"}
SEED = int(os.environ.get("SEED") or randrange(10**6))


def test_the_real_router_agrees(tmp_path):
    random = Random(SEED)
    texts = [yaml.safe_dump(random_config(random), sort_keys=False) for _ in range(CONFIGS)]
    compare([(text, policy_from(text, "config.yaml")) for text in texts], random, tmp_path)


def test_the_real_router_does_with_an_edited_config_what_its_draft_said(tmp_path):
    random = Random(SEED)
    path = tmp_path / "config.yaml"
    edited = []
    for _ in range(CONFIGS // 2):
        path.write_text(with_comments(random_config(random)))
        draft = randomly_edited_config(random, path)
        draft.apply()
        edited.append((path.read_text(), draft.policy))
    compare(edited, random, tmp_path)


def compare(texts_and_routers, random, tmp_path):
    """Ask the real router who serves each job of some configs, in three outages each."""
    questions = []
    predictions = []
    for text, router in texts_and_routers:
        config = yaml.safe_load(text)
        for size in (1, 3, 4):
            down = set(random.sample(list(MODELS), size))
            models = [entry["litellm_params"]["model"] for entry in config["model_list"]]
            failing = [position for position, model in enumerate(models) if model.partition("/")[0] in down]
            down = {models[position].partition("/")[0] for position in failing}
            predictions.append(
                {CALLED_AS.get(job, job): positions_serving(router, text, job, down) for job in router.jobs}
            )
            questions.append({"config": config, "names": list(predictions[-1]), "down": failing})

    (tmp_path / "questions.json").write_text(json.dumps(questions))
    environment = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "HOME": str(tmp_path)}
    command = [PYTHON, "-P", Path(__file__).with_name("ask.py"), "questions.json", "answers.json"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    answers = json.loads((tmp_path / "answers.json").read_text())

    wrong = [
        {"name": name, "real": real[name], "predicted": sorted(predicted[name]), **question}
        for question, predicted, real in zip(questions, predictions, answers, strict=True)
        for name in predicted
        if real[name] not in predicted[name]
    ]
    (tmp_path / "wrong.json").write_text(json.dumps(wrong))
    print(f"Seed {SEED}: {len(wrong)} of {sum(map(len, answers)):,} answers differ.")
    assert not wrong, f"See {tmp_path / 'wrong.json'}"

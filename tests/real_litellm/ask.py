"""Ask LiteLLM's own Router who serves each name. It runs in LiteLLM's environment, with every provider mocked.

Reads a list of `{config, names, down}` as JSON, where `down` has positions in `model_list`. Writes, for each, the
position that served each name, or -1.
"""

import asyncio
import copy
import json
import logging
import socket
import sys


def refuse(*arguments):
    raise OSError("this comparison uses no network")


socket.socket.connect = socket.socket.connect_ex = socket.getaddrinfo = refuse

import litellm  # noqa: E402

litellm.suppress_debug_info = True
logging.disable(logging.CRITICAL)


async def served(config, names, down):
    config = copy.deepcopy(config)
    positions = {}
    for position, deployment in enumerate(config["model_list"]):
        mock = "litellm.InternalServerError" if position in down else "ok"
        deployment["litellm_params"] |= {"mock_response": mock, "api_key": "none"}
        positions[deployment.setdefault("model_info", {}).setdefault("id", f"unnamed-{position}")] = position
    for key in ("fallbacks", "default_fallbacks", "max_fallbacks"):
        setattr(litellm, key, config.get("litellm_settings", {}).get(key))
    litellm.logging_callback_manager._reset_all_callbacks()
    router = litellm.Router(
        config["model_list"],
        num_retries=0,
        allowed_fails=0,
        cooldown_time=10_000,
        ignore_invalid_deployments=True,
        **config.get("router_settings", {}),
    )

    async def call(name):
        try:
            response = await router.acompletion(name, [{"role": "user", "content": "hello"}])
        except Exception:
            return -1
        return positions[response._hidden_params["model_id"]]

    # An outage is a lasting one, so first each failing deployment is called by its id, and goes into cooldown.
    for deployment_id, position in positions.items():
        if position in down:
            await call(deployment_id)
    return {name: await call(name) for name in names}


async def main(questions_path, answers_path):
    with open(questions_path) as stream:
        questions = json.load(stream)
    answers = [await served(**question) for question in questions]
    with open(answers_path, "w") as stream:
        json.dump(answers, stream)


asyncio.run(main(*sys.argv[1:]))

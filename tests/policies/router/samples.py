"""Seeded routers and configs, and the slow, obvious resolver that tries one outage at a time."""

from itertools import combinations

import yaml

from tests.support import DATA, policy_from

EXAMPLE = DATA / "router/litellm.yaml"
PROPOSED = DATA / "router/litellm-proposed.yaml"
PROVIDERS = "abcde"
MODELS = {
    "anthropic": ["claude-haiku-4-5", "claude-opus-4-8"],
    "openai": ["gpt-4o", "gpt-4o-mini"],
    "groq": ["llama-3.3-70b-versatile"],
    "mistral": ["mistral-large-latest"],
    "deepseek": ["deepseek-chat"],
}


def random_list(random):
    def candidate():
        entry = {"provider": random.choice(PROVIDERS), "model": random.choice("xy")}
        return entry | random.choice([{}, {}, {"effort": "low"}, {"weight": random.choice([0, 1, 3])}])

    return [
        {"share": [candidate() for _ in range(random.randint(2, 3))]} if random.random() < 0.3 else candidate()
        for _ in range(random.choice([0, 1, 2, 2, 3, 3, 4]))
    ]


def random_router(random):
    return policy_from({"router": 1, "jobs": {f"j{n}": random_list(random) for n in range(4)}})


def randomly_edited(random, router):
    for job in random.sample([*router.jobs, "new"], 2):
        ranks = router.as_document()["jobs"].get(job, [])
        ranks.insert(random.randint(0, len(ranks)), (random_list(random) or ["a/z"])[0])
        kept = [rank for rank in ranks if random.random() < 0.75]
        router = router.without_job(job) if job != "new" and random.random() < 0.1 else router.with_list(job, kept)
    return router


def every_outage(providers):
    return [set(down) for size in range(len(providers) + 1) for down in combinations(sorted(providers), size)]


def reference(candidates, down):
    """Each candidate that serves, with its share."""
    up = [each for each in candidates if each.provider not in down]
    best = [each for each in up if each.rank == min(other.rank for other in up)]
    serving = [each for each in best if each.weight] or best
    total = sum(each.weight or 1 for each in serving)
    return [(each, (each.weight or 1) / total) for each in serving]


def deployment(name, model, **params):
    return {"model_name": name, "litellm_params": {"model": model, **params}}


def config_from(*deployments, **sections):
    """The router of a config that is written as YAML."""
    return policy_from(yaml.safe_dump({"model_list": list(deployments), **sections}, sort_keys=False), "config.yaml")


def positions_serving(router, text, job, down):
    """The positions of the deployments that serve. A deployment starts on each line with `model_name`."""
    starts = [number for number, line in enumerate(text.splitlines(), 1) if "model_name:" in line]
    frame = router.explain(job, down.intersection(router.providers)).frame()
    lines = [int(where.rpartition(" ")[2]) for where in frame.loc[frame["status"] == "serves", "where"]]
    return {sum(start <= line for start in starts) - 1 for line in lines} or {-1}


def random_config(random):
    """Groups, orders, weights, aliases, ids, wildcards, prefixed keys and names that are not there."""
    bare = [model for models in MODELS.values() for model in models]
    full = [f"{provider}/{model}" for provider, models in MODELS.items() for model in models]
    groups = random.sample(["chat", "fast", "code", "smart", "backup", "gpt-4o", "anthropic/claude-haiku-4-5"], 5)
    deployments = []
    for group in groups:
        for _ in range(random.choice([1, 1, 2, 3, 3])):
            extra = random.choice([{}, {"order": 1}, {"order": random.randint(2, 3)}, {"weight": random.randint(1, 3)}])
            deployments.append(deployment(group, random.choice(full), **extra))
    for pattern in random.sample(["anthropic/*", "groq/*", "openai/*"], random.choice([0, 0, 1, 2])):
        deployments.append(deployment(pattern, pattern))
    ids = [f"id-{n}" for n in range(random.randint(0, 2))]
    for name, entry in zip(ids, random.sample([each for each in deployments if "*" not in each["model_name"]], 2)):
        entry["model_info"] = {"id": name}
    aliases = {
        name: random.choice([*groups, *groups, "missing"])
        for name in random.sample(["a1", "a2", "fast"], random.randint(0, 2))
    }

    def targets():
        names = random.sample(
            [*groups, *groups, *aliases, *ids, *ids, *random.sample(full + bare, 4), "missing"], random.randint(0, 3)
        )
        return [{"model": name} if random.random() < 0.15 else name for name in names]

    keys = [*groups, *groups, *aliases, *ids, "openai/gpt-4o", "claude-haiku-4-5", "*", "*", random.choice(full)]
    settings = {"fallbacks": [{key: targets()} for key in random.sample(keys, random.randint(1, 6))]}
    if random.random() < 0.3:
        settings["default_fallbacks"] = random.sample(groups, random.randint(1, 2))
    if random.random() < 0.7:
        settings["max_fallbacks"] = random.randint(0, 4)
    config = {"model_list": deployments, "router_settings": {"model_group_alias": aliases}, "litellm_settings": {}}
    for key, value in settings.items():
        config[random.choice(["router_settings", "router_settings", "litellm_settings"])][key] = value
    return config

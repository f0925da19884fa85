"""A retirement, put into a LiteLLM config. A group keeps its name, since that is what callers ask for."""

from collections.abc import Iterator, Sequence

from councilsim.core.errors import InputError
from councilsim.io.editing.rewrite import Rewrite, Rewritten
from councilsim.io.editing.spans import Span
from councilsim.models.facts import listed
from councilsim.models.identity import identity_of, same_model
from councilsim.models.providers import litellm_prefix
from councilsim.policies.router.read.litellm.config import OWN_KEYS, read_config
from councilsim.policies.router.read.litellm.deployments import Deployment, read_deployments
from councilsim.policies.router.read.litellm.fallbacks import SECTIONS, Fallbacks
from councilsim.policies.router.read.litellm.faults import OTHER_LISTS
from councilsim.policies.router.retirement import Retirement
from councilsim.policies.router.rules.candidates import Candidate
from councilsim.policies.router.write.litellm import ROUTING_PARAMETERS, config_document

# Any other setting may be for one provider. Beside another's model, it could send that a key, or to the wrong server.
FOR_ANY_PROVIDER = (
    *ROUTING_PARAMETERS,
    *("base_model", "temperature", "top_p", "max_tokens", "stream", "drop_params"),
    *("timeout", "stream_timeout", "num_retries", "max_retries", "cooldown_time"),
)
TARGET_KEYS = ("fallbacks", "default_fallbacks", "model_group_alias", *OTHER_LISTS)


def with_successor(configs: Sequence[Rewrite], retirement: Retirement) -> tuple[Rewrite, ...]:
    """A config's files, its own first, with the successor in each deployment and in each target that names a model."""
    config = read_config(configs[0].edited, Rewritten(configs))
    deployments = read_deployments(config)
    heirs = {(each.group, each.model): _heir_of(each, retirement) for each in deployments}
    names = {name for each in deployments for name in (each.group, each.id)} | set(Fallbacks(config).aliases)
    by_model = {model: heir for (_, model), heir in heirs.items()}

    def new_target(name: str) -> str:
        if name in names:
            return name
        return by_model.get(name) or retirement.heir(Candidate(1, litellm_prefix(name) or "", name)).model

    def edited(rewrite: Rewrite) -> Rewrite:
        if not any(key.encode() in rewrite.data for key in OWN_KEYS):
            return rewrite
        document = config_document(rewrite.edited)
        changes = [(span, new_target(span.value)) for span in _targets_in(document.root)]
        for entry in _members(document.root.at("model_list")):
            group, model = entry.at("model_name"), entry.at("litellm_params", "model")
            if group and model and (heir := heirs.get((group.value, model.value), model.value)) != model.value:
                bases = (entry.at(section, "base_model") for section in ("model_info", "litellm_params"))
                changes += [(span, heir) for span in (model, *bases) if span is not None]
        document.replace((span, text) for span, text in changes if text != span.value)
        return rewrite._replace(data=document.data)

    return tuple(map(edited, configs))


def _heir_of(deployment: Deployment, retirement: Retirement) -> str:
    params = deployment.entry["litellm_params"]
    old = Candidate(1, deployment.provider or "", deployment.model, same_as=deployment.base_model)
    new = retirement.heir(old)
    key = next((key for key in params.entries() if key not in FOR_ANY_PROVIDER), None)
    if key is not None and new.provider != old.provider:
        raise InputError(
            f"{params[key].where}: this setting may be for {old.provider}, and {new.model} runs on {new.provider}. "
            "Edit the deployment by hand, or choose a successor on the same provider."
        )
    has_own_name = old.same_as is not None and not same_model(old.model, old.same_as)
    if has_own_name and new.model != old.model and not listed(identity_of(new.model).model):
        raise InputError(
            f"{deployment.entry.where}: its base_model must say which model {new.model} really is, and that name does "
            "not tell. Edit the deployment's model and base_model by hand."
        )
    return new.model


def _targets_in(root: Span) -> Iterator[Span]:
    """The names that fallback lists and aliases lead to."""
    settings = (root.at(section, key) for section in SECTIONS for key in TARGET_KEYS)
    waiting = [setting for setting in settings if setting is not None]
    while waiting:
        span = waiting.pop()
        model = span.at("model")
        if isinstance(span.value, str):
            yield span
        elif model is not None and isinstance(model.value, str):
            # Beside `model`, a target may have a key of its own.
            yield model
        else:
            waiting += _members(span)


def _members(span: Span | None) -> list[Span]:
    return [] if span is None else list(span.members.values())

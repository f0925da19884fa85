"""A retirement, put into a LiteLLM config. A group keeps its name, since that is what callers ask for."""

from councilsim.core.errors import InputError
from councilsim.models.facts import listed
from councilsim.models.identity import identity_of, same_model
from councilsim.models.providers import litellm_prefix, litellm_table
from councilsim.policies.router.read.litellm.deployments import Deployment
from councilsim.policies.router.retirement import Retirement
from councilsim.policies.router.rules.candidates import Candidate
from councilsim.policies.router.write.litellm.editor import ConfigEditor, name_node
from councilsim.policies.router.write.litellm.mask import ROUTING_PARAMETERS

# Any other setting may be for one provider. Beside another's model, it could send that a key, or to the wrong server.
FOR_ANY_PROVIDER = (
    *ROUTING_PARAMETERS,
    *("base_model", "temperature", "top_p", "max_tokens", "stream", "drop_params"),
    *("timeout", "stream_timeout", "num_retries", "max_retries", "cooldown_time"),
)


def put_successor(editor: ConfigEditor, retirement: Retirement) -> None:
    """Put the successor in each deployment, and in each target or alias that names a model."""
    heirs = {}
    for deployment in editor.deployments:
        heirs[deployment.model] = _heir_of(deployment, retirement)
        if heirs[deployment.model] != deployment.model:
            set_model(editor, deployment, heirs[deployment.model])

    names = {*(each.group, each.id) for each in editor.deployments} | set(editor.fallbacks.aliases)
    targets = [*setting.elements() for setting in editor.name_lists()]
    for node in map(name_node, [*targets, *(alias.setting for alias in editor.fallbacks.aliases.values())]):
        if (name := node.string) and name not in names:
            heir = heirs.get(name) or retirement.heir(Candidate(1, litellm_prefix(name) or "", name)).model
            if heir != name:
                editor.changes.set(node, _as_litellm_takes_it(heir))


def set_model(editor: ConfigEditor, deployment: Deployment, model: str) -> None:
    """Give a deployment another model. What it says that it really is must follow."""
    has_own_name = deployment.base_model is not None and not same_model(deployment.model, deployment.base_model)
    if has_own_name and not listed(identity_of(model).model):
        raise deployment.entry.refuse(
            f"its base_model must say which model {model} really is, and that name does not tell. "
            "Edit the deployment's model and base_model by hand."
        )
    editor.changes.set(deployment.entry["litellm_params"]["model"], _as_litellm_takes_it(model))
    for section in ("model_info", "litellm_params"):
        if deployment.entry[section]["base_model"].given:
            editor.changes.set(deployment.entry[section]["base_model"], model)


def _as_litellm_takes_it(model: str) -> str:
    """LiteLLM finds the provider of a name with no prefix only if its own table has that model."""
    prefix = litellm_prefix(model)
    return model if "/" in model or prefix is None or model in litellm_table().prefix_of_model else f"{prefix}/{model}"


def _heir_of(deployment: Deployment, retirement: Retirement) -> str:
    params = deployment.entry["litellm_params"]
    old = Candidate(1, deployment.provider or "", deployment.model, same_as=deployment.base_model)
    new = retirement.heir(old)
    key = next((key for key in params.members() if key not in FOR_ANY_PROVIDER), None)
    if key is not None and new.provider != old.provider:
        raise InputError(
            f"{params[key].where}: this setting may be for {old.provider}, and {new.model} runs on {new.provider}. "
            "Edit the deployment by hand, or choose a successor on the same provider."
        )
    return new.model

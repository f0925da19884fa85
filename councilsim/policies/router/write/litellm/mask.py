"""A config's text without whatever may be a secret."""

from councilsim.core.file import File
from councilsim.core.tree import Path
from councilsim.io.documents import read_tree
from councilsim.io.editing.masks import masked
from councilsim.policies.router.read.litellm.config import configs_in
from councilsim.policies.router.read.litellm.fallbacks import SECTIONS
from councilsim.policies.router.read.litellm.faults import OTHER_LISTS

# The values that may be shown, beside those that only name a variable.
ROUTING_PARAMETERS = ("model", "order", "weight", "rpm", "tpm", "reasoning_effort")
NAME_SETTINGS = ("fallbacks", "default_fallbacks", "model_group_alias", *OTHER_LISTS)
ROUTING_SETTINGS = (*NAME_SETTINGS, "max_fallbacks", "num_retries")


def masked_config(file: File) -> str:
    """A config's text with an ellipsis for each value that does not route, since those may be secret."""
    configs = configs_in(read_tree(file, is_private=True).elements())
    return "".join(masked(top, _is_shown) for _, top in configs)


def _is_shown(path: Path, value: object) -> bool:
    is_a_scalar = not isinstance(value, dict | list)
    if isinstance(value, str) and value.startswith("os.environ/"):
        return True
    match path:
        case ("model_list", _, "model_name") | ("model_list", _, "model_info", "base_model"):
            return True
        case ("model_list", _, "litellm_params", key, *_):
            return key in ROUTING_PARAMETERS and is_a_scalar
        case (section, key, *_) if section in SECTIONS:
            # A fallback may be a mapping with a key of its own.
            return key in ROUTING_SETTINGS and (
                len(path) <= (3 if key == "default_fallbacks" else 5) or path[-1] == "model"
            )
        case (
            ()
            | ("model_list",)
            | ("model_list", _)
            | ("model_list", _, "litellm_params" | "model_info")
            | ("router_settings",)
            | ("litellm_settings",)
        ):
            return not is_a_scalar
    return False

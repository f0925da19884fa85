"""What decides where a deployment's calls go, beyond the host or the variable that names its provider."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from councilsim.core.nodes import Node
from councilsim.policies.router.read.digest import digest_of
from councilsim.policies.router.read.litellm.config import Config
from councilsim.policies.router.read.litellm.deployments import Deployment
from councilsim.policies.router.read.litellm.providers import REGION_KEYS, variables_in
from councilsim.policies.router.rules.lists import Unmodelled

# LiteLLM reads variables such as OPENAI_API_BASE by itself.
IMPLICIT_VARIABLE = re.compile(r"[A-Z_]+_(API_BASE|BASE_URL)|AWS_REGION(_NAME)?|VERTEXAI_LOCATION")
# With no server or region, these take one from the environment, which may be that of another deployment.
NEEDS_A_PLACE = ("azure", "azure_ai", "bedrock", "hosted_vllm", "ollama", "ollama_chat", "sagemaker", "vertex_ai")
LOGIN_OR_QUERY = re.compile(r"(?<=://)[^/]*@|[?#].*")


def unmodelled_servers(config: Config, deployments: Sequence[Deployment]) -> dict[str, Unmodelled]:
    """Paths, the variables that the file itself sets, and deployments whose place is left to the environment."""
    found = dict(_paths(deployments)) | dict(_default_places(deployments))
    keys = ("model", "api_base", "base_url", *REGION_KEYS)
    texts = [setting.string for each in deployments for setting in each.entry["litellm_params"].among(keys).values()]
    named = {*variables_in(LOGIN_OR_QUERY.sub("", text)) for text in filter(None, texts)}
    values: dict[str, list[Node]] = {}
    for top in (*config.documents, *config.tops):
        for name, setting in _variables_set(top):
            if name in named or IMPLICIT_VARIABLE.fullmatch(name):
                values.setdefault(name, []).append(setting)
        if top["proxyConfigMap"].given:
            values["proxyConfigMap"] = [top["proxyConfigMap"]]
    for name, settings in values.items():
        digests = {digest_of(LOGIN_OR_QUERY.sub("", each.string or "") or each.value) for each in settings}
        found[name] = Unmodelled(digest_of(sorted(digests)), settings[0].where)
    return found


def _paths(deployments: Sequence[Deployment]) -> Iterator[tuple[str, Unmodelled]]:
    """On a gateway, a path may choose the model or the vendor."""
    bases: dict[str, list[Node]] = {}
    for deployment in deployments:
        base = deployment.entry["litellm_params"]["api_base"]
        if base.string:
            bases.setdefault(f"api_base of {deployment.group} on {deployment.provider}", []).append(base)
    for name, settings in bases.items():
        digest = digest_of(sorted({_path_of(setting.string or "") for setting in settings}))
        yield name, Unmodelled(digest, settings[0].where, in_report=False, comes_and_goes=True)


def _path_of(api_base: str) -> str:
    """For a variable, this keeps its default."""
    url = LOGIN_OR_QUERY.sub("", api_base)
    is_plain_url = re.fullmatch(r"https?://[\w.:-]+(/.*)?", url) is not None
    return (urlsplit(url).path if is_plain_url else url).rstrip("/").removesuffix("/v1")


def _default_places(deployments: Sequence[Deployment]) -> Iterator[tuple[str, Unmodelled]]:
    for prefix in NEEDS_A_PLACE:
        own = [each for each in deployments if each.model.startswith(f"{prefix}/")]
        unplaced = [each for each in own if each.provider == prefix]
        if unplaced and len(unplaced) < len(own):
            groups = sorted({each.group for each in unplaced})
            yield f"'no api_base or region' on {prefix}", Unmodelled(digest_of(groups), unplaced[0].entry.where)


def _variables_set(setting: Node) -> Iterator[tuple[str, Node]]:
    """Whatever may set a variable, at any depth: `NAME: value`, or Kubernetes' `{name: NAME, value: ...}`."""
    if name := setting["name"].string:
        yield name, setting["value"] if setting["value"].given else setting["valueFrom"]
    for key, child in setting.members().items():
        if key != "model_list":
            yield key, child
            yield from _variables_set(child)
    for child in setting.elements():
        yield from _variables_set(child)

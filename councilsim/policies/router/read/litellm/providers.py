"""What a deployment goes down with: its server, or else its vendor. Of a URL, only the host and port are kept."""

import re
from urllib.parse import urlsplit

from councilsim.core.nodes import Node
from councilsim.models.providers import SAME_PROVIDER, VENDOR_OF_HOST
from councilsim.policies.router.read.digest import digest_of

# `os.environ/NAME`, `$NAME`, `${NAME}` or `${NAME:-default}`.
VARIABLE = re.compile(r"os\.environ/(\w+)|\$\{(\w+)[^}]*\}|\$(\w+)", re.ASCII)
HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\w+)?", re.ASCII | re.IGNORECASE)
REGION = re.compile(r"global|us|eu|[a-z]+(?:-[a-z]+)*-?[0-9]")
REGION_KEYS = ("aws_region_name", "vertex_location", "vertex_ai_location", "watsonx_region_name", "region_name")
DEFAULT_PORTS = {"http": ":80", "https": ":443"}
# The hosts of the vendors that have one for each region.
REGIONAL_HOSTS = (
    ("bedrock", re.compile(r"bedrock-runtime\.([a-z0-9-]+)\.amazonaws\.com")),
    ("vertex_ai", re.compile(r"([a-z0-9-]+)-aiplatform\.googleapis\.com")),
)


def variable_in(text: str) -> str | None:
    """The name of the environment variable that some text starts with, if it does."""
    match = VARIABLE.match(text)
    return _name_of(match) if match else None


def variables_in(text: str) -> list[str]:
    """The names of all the environment variables in some text."""
    return [_name_of(match) for match in VARIABLE.finditer(text)]


def _name_of(match: re.Match[str]) -> str:
    return match[1] or match[2] or match[3]


def server_of(api_base: str) -> str:
    """A URL's host and port, or the name of its variable. What is neither might be a secret, and gets a digest."""
    api_base = api_base.strip()
    if variable := variable_in(api_base):
        return variable
    unreadable = f"server-{digest_of(api_base)[:6]}"
    has_variable = VARIABLE.search(api_base) is not None
    url = VARIABLE.sub(_name_of, api_base)
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return unreadable
    server = parts.netloc.rpartition("@")[2]
    # A password with a slash in it makes the user's name look like the host.
    may_be_a_login = "@" in parts.path + parts.query + parts.fragment and "/@" not in url
    looks_like_a_host = bool(parts.scheme) or "." in server or server.startswith("localhost")
    has_a_port = server.endswith("]") or ":" not in server or server.rpartition(":")[2].isdigit() or has_variable
    if may_be_a_login or not (looks_like_a_host and has_a_port and HOST.fullmatch(server)):
        return unreadable
    server = server.removesuffix(DEFAULT_PORTS.get(parts.scheme, ""))
    if server.partition(":")[0] == "127.0.0.1":
        server = server.replace("127.0.0.1", "localhost", 1)
    return _lower_but_for_variables(server, api_base)


def _lower_but_for_variables(server: str, api_base: str) -> str:
    has_variable = any(variable in server for variable in variables_in(api_base))
    return server if has_variable else server.lower()


def provider_at(server: str) -> str:
    """The vendor and region that a host such as Bedrock's stands for. Any other server stands for itself."""
    for name, pattern in REGIONAL_HOSTS:
        if match := pattern.fullmatch(server):
            return f"{name}/{match[1]}"
    return server


def provider_of(prefix: str, server: str | None, params: Node) -> str:
    """The server, unless there is none or it is the vendor's own. Then the prefix, with the region if one is set."""
    if server and provider_at(server) != server:
        return provider_at(server)
    if server is not None and VENDOR_OF_HOST.get(server) != SAME_PROVIDER.get(prefix, prefix):
        return server
    region = next(filter(None, (params[key].string for key in REGION_KEYS)), None)
    if region is None:
        return prefix
    shown = variable_in(region) or (region if REGION.fullmatch(region) else f"region-{digest_of(region)[:6]}")
    return f"{prefix}/{shown}"

"""The settings that say what to try next: `fallbacks`, `default_fallbacks`, `max_fallbacks` and the aliases."""

from dataclasses import dataclass
from typing import NamedTuple

from councilsim.core.errors import Problems
from councilsim.core.nodes import Node
from councilsim.models.providers import litellm_prefix, litellm_table
from councilsim.policies.router.read.litellm.config import Config
from councilsim.policies.router.read.litellm.deployments import name_in
from councilsim.policies.router.read.litellm.values import is_in_use, number_in

ANY = "*"
MAX_FALLBACKS = 5
SECTIONS = ("router_settings", "litellm_settings")


class Target(NamedTuple):
    """A name that a list or an alias leads to. It is None for an alias of a list, or of nothing."""

    name: str | None
    setting: Node


@dataclass(frozen=True, eq=False)
class FallbackList:
    """What to try when the name `key` fails. The default list's key is `*`. `setting` holds the targets."""

    key: str
    targets: tuple[Target, ...]
    where: str
    setting: Node

    @property
    def title(self) -> str:
        """What messages call it."""
        return "the default fallbacks" if self.key == ANY else f"the fallbacks of {self.key}"


class Fallbacks:
    """The lists that LiteLLM uses.

    Attributes:
        lists: Every list that is written, even those that it never uses.
        default: The list for a name that has none.
        stand_in: The group that serves a name with no deployment. It heads the first default list that starts with a
            plain name, and not with `{model: NAME}`.
        most: How deep a walk may go.
        aliases: What each alias stands for.
    """

    def __init__(self, config: Config) -> None:
        self.lists = lists_in(chosen(config, "fallbacks"), "fallbacks")
        defaults = chosen(config, "default_fallbacks")
        if is_in_use(defaults):
            self.lists.append(FallbackList(ANY, _targets(defaults, "default_fallbacks"), defaults.where, defaults))
        starred = [each for each in self.lists if each.key == ANY]
        self.default = starred[-1] if starred else None
        heads = [each.targets[0] for each in starred if each.targets]
        self.stand_in = next((head.name for head in heads if not head.setting.is_mapping), None)

        self._by_key: dict[str, FallbackList] = {}
        for each in self.lists:
            if each.key != ANY:
                self._by_key.setdefault(each.key, each)

        most = next((config[name]["max_fallbacks"] for name in SECTIONS if config[name]["max_fallbacks"].given), None)
        self.most = MAX_FALLBACKS if most is None else _whole_number(most)
        self.aliases = {
            alias: Target(name_in(setting["model"] if setting.is_mapping else setting), setting)
            for alias, setting in config["router_settings"]["model_group_alias"].members().items()
        }

    def list_of(self, name: str) -> FallbackList | None:
        """A name's own list. A key also matches the name with or without its provider's prefix."""
        if name in self._by_key:
            return self._by_key[name]
        prefix, slash, rest = name.partition("/")
        if slash:
            return self._by_key.get(rest) if prefix in litellm_table().prefixes else None
        return self._by_key.get(f"{litellm_prefix(name)}/{name}")


def chosen(config: Config, key: str) -> Node:
    """A setting from `router_settings`, else from `litellm_settings`. The two are not merged."""
    own, general = (config[section][key] for section in SECTIONS)
    return own if is_in_use(own) else general


def lists_in(setting: Node, name: str) -> list[FallbackList]:
    """The entries of a setting such as `fallbacks`. Where LiteLLM would not start, this refuses the file."""
    if is_in_use(setting) and not (setting.is_list or setting.is_mapping):
        raise setting.refuse(f"{name} must be a list. Write each entry as `- NAME: [TARGET, ...]`.")
    problems = Problems()
    lists = []
    for entry in setting.elements():
        with problems.collect():
            if len(entry.members()) != 1:
                raise entry.refuse(
                    f"LiteLLM will not start, since an entry of {name} must have one key. "
                    "Write each as `- NAME: [TARGET, ...]`."
                )
            ((key, targets),) = entry.members().items()
            lists.append(FallbackList(key, _targets(targets, name), entry.where, targets))
    problems.raise_any()
    return lists


def _targets(setting: Node, name: str) -> tuple[Target, ...]:
    targets = tuple(Target(name_in(item["model"] if item.is_mapping else item), item) for item in setting.elements())
    if not setting.is_list or any(target.name is None for target in targets):
        raise setting.refuse(
            f"LiteLLM will not start, since the targets in {name} must be a list of names. Write them as [TARGET, ...]."
        )
    return targets


def _whole_number(setting: Node) -> int:
    number = number_in(setting)
    if number is None or not number.is_integer():
        raise setting.refuse("max_fallbacks must be a whole number. Write it out.")
    return int(number)

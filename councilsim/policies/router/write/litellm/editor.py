"""A config that is open for an edit, and the edits of its lists of names."""

from collections.abc import Iterator, Sequence

from councilsim.core.errors import InputError, unknown_name
from councilsim.core.nodes import Node
from councilsim.io.editing.changes import Changes
from councilsim.io.editing.rewrite import Rewrite, Rewritten
from councilsim.policies.router.read.litellm.config import read_config
from councilsim.policies.router.read.litellm.deployments import read_deployments
from councilsim.policies.router.read.litellm.fallbacks import ANY, SECTIONS, FallbackList, Fallbacks, chosen
from councilsim.policies.router.read.litellm.values import is_in_use
from councilsim.policies.router.read.litellm.walk import Names
from councilsim.policies.router.write.litellm.mask import NAME_SETTINGS, masked_config


class ConfigEditor:
    """What a config's `files` say, its own first, and the `changes` that one edit makes to them."""

    def __init__(self, files: Sequence[Rewrite]) -> None:
        self.file = files[0].edited
        self.config = read_config(self.file, Rewritten(files))
        self.deployments = read_deployments(self.config)
        self.fallbacks = Fallbacks(self.config)
        self.names = Names(self.deployments, self.fallbacks.aliases)
        self.changes = Changes()

    def rewrites(self) -> list[Rewrite]:
        """Each file that changes."""
        return self.changes.rewrites(masked_config)

    def own_list(self, job: str) -> FallbackList | None:
        """The list that is written for a job, and for no other. That of `*` is the default list."""
        if job == ANY:
            return self.fallbacks.default
        found = self.fallbacks.list_of(job)
        if found is None or found.key == job:
            return found
        # A key matches a name with or without its prefix.
        others = {*(each.group for each in self.deployments), *self.fallbacks.aliases} - {job}
        return None if any(self.fallbacks.list_of(other) is found for other in others) else found

    def set_fallbacks(self, job: str, names: Sequence[str]) -> None:
        """Give a job its own list of names, or with none, take that away. Any name that is new must lead somewhere."""
        own = self.own_list(job)
        jobs = [*dict.fromkeys(each.group for each in self.deployments), *self.fallbacks.aliases]
        if own is None and job != ANY and job not in jobs:
            raise InputError(f"{unknown_name('job', job, jobs)} To add a job, give it a list of models.")
        if own is None and job != ANY and "*" in job:
            raise InputError(f"callers never ask for {job} itself, so LiteLLM would never follow a list of its own.")
        written = [target.name for target in own.targets] if own else []
        for name in names:
            if names.count(name) > max(written.count(name), name != job):
                raise InputError(f"LiteLLM never tries a name twice, so {job} cannot fall back to {name} there.")
            if name not in written and not self.names.find(name).deployments:
                if name in jobs:
                    raise InputError(f"{self.file.name}: no deployment serves {name}. Run councilsim check to see why.")
                problem = unknown_name("group", name, [*self.names.groups, *self.fallbacks.aliases])
                raise InputError(f"{self.file.name}: {problem} To add a group, give it a list of models first.")
        if names:
            self.write_list(job, names)
        elif own is not None:
            self._remove_lists([each.setting for each in self.fallbacks.lists if each.key == own.key])

    def write_list(self, job: str, names: Sequence[str]) -> None:
        """Write a job's list, even an empty one. A name that stays keeps its comments and any parameters."""
        own = self.own_list(job)
        # A job with no list of its own may have had its names from that of another.
        lists_of = map(self.fallbacks.list_of, (job, self.names.alias_target(job) or job))
        lent = own or next(filter(None, lists_of), self.fallbacks.default)
        unused = list(lent.targets) if lent else []
        items: list[object] = []
        for name in names:
            target = next((each for each in unused if each.name == name), None)
            items.append(name if target is None else target.setting if own else target.setting.value)
            unused = [each for each in unused if each is not target]
        if own is not None:
            self.changes.set(own.setting, items)
            return
        lists = chosen(self.config, "fallbacks")
        if not is_in_use(lists):
            lists = self.config["router_settings"]["fallbacks"]
        elif not lists.is_list:
            raise lists.refuse("fallbacks is a mapping and not a list. First put a dash before each of its entries.")
        self.changes.append(lists, {job: items})

    def remove_job(self, job: str) -> None:
        """Take out a group or an alias, with its own lists, and take its name out of the others."""
        gone = {job}
        for deployment in self.deployments:
            if deployment.group == job:
                self.changes.remove(deployment.entry)
                gone.update(filter(None, [deployment.id]))
        self.changes.remove(self.config["router_settings"]["model_group_alias"][job])

        emptied = []
        for setting in self.name_lists():
            targets = [target for target in setting.elements() if name_node(target).string in gone]
            for target in targets:
                self.changes.remove(target)
            # With no list at all, a job would take up the default one.
            has_no_use = len(targets) == len(setting.elements()) and self.fallbacks.default is None
            if setting.key in gone or (targets and has_no_use):
                emptied.append(setting)
        self._remove_lists(emptied)

    def name_lists(self) -> Iterator[Node]:
        """Every list of names to fall back to, for whatever failure, and whether or not LiteLLM uses it."""
        for section in SECTIONS:
            for key, setting in self.config[section].among(NAME_SETTINGS).items():
                entries = setting.elements()
                yield from [setting] if key == "default_fallbacks" else (*each.members().values() for each in entries)

    def _remove_lists(self, lists: Sequence[Node]) -> None:
        for setting in lists:
            match setting.path[-4:]:
                case ("router_settings", str(key), int(), str()) if self._would_uncover(key, lists):
                    self.changes.set(setting, [])
                case (_, str(), int(), str()) if setting.parent and len(setting.parent.value) == 1:
                    self.changes.remove(setting.parent)
                case _:
                    self.changes.remove(setting)

    def _would_uncover(self, key: str, lists: Sequence[Node]) -> bool:
        """Whether these are the last of a setting's lists. LiteLLM would then take up those of `litellm_settings`."""
        used, hidden = (self.config[section][key] for section in SECTIONS)
        gone = {each.path for each in lists}
        left = [each for entry in used.elements() for each in entry.members().values() if each.path not in gone]
        return is_in_use(hidden) and not left


def name_node(target: Node) -> Node:
    """The name in a target, which may be a mapping with a `model` and parameters of its own."""
    return target["model"] if target.is_mapping else target

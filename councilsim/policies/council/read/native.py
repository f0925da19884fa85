"""councilsim's own council format."""

from collections.abc import Mapping

from councilsim.core.file import Origin
from councilsim.core.nodes import Node
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.native_writer import VERSION
from councilsim.policies.council.rules.spec import (
    DEGRADED,
    DETERMINISTIC,
    FAILS,
    FALLS_BACK,
    FIELDS,
    SKIPPED,
    TIERS,
    Job,
    Pick,
    Role,
    Scenario,
    Seat,
)

REQUIRED = ("council", "efforts", "providers", "scenarios", "default", "jobs")
OPTIONAL = ("anchor", "seats", "roles", "stray_picks")
LARGEST_ROW = 10**9
MOST_ATTEMPTS = 100


def read_council(root: Node, origin: Origin) -> Council:
    """The council in a parsed file. Every fault in it is reported at once."""
    sections = root.fields(REQUIRED, OPTIONAL)
    if sections["council"].number(VERSION, low=1, whole=True) > VERSION:
        sections["council"].fail(f"this councilsim reads format {VERSION}. Upgrade it.")

    # Each section may use the names that those before it define.
    reader = _CouncilReader()
    reader.read_efforts(sections["efforts"])
    reader.read_providers(sections["providers"])
    reader.read_scenarios(sections["scenarios"])
    reader.read_jobs(sections["jobs"])
    reader.read_stray_picks(sections["stray_picks"])
    reader.read_roles(sections["roles"])
    reader.read_anchor(sections["anchor"])
    reader.read_seats(sections["seats"])
    reader.read_default(sections["default"])

    contents = {
        "efforts": reader.efforts,
        "providers": reader.models,
        "scenarios": reader.scenarios,
        "jobs": reader.jobs,
    }
    for name, content in contents.items():
        if sections[name].value is not None and not content:
            sections[name].fail("this is empty. Give at least one.")
    root.problems.raise_any()
    return reader.council(origin)


class _CouncilReader:
    """Gathers a council, one section at a time. A fault goes to its node's problems, and the reading goes on."""

    def __init__(self) -> None:
        self.efforts: tuple[str, ...] = ()
        # Each provider's harness, and each model's provider.
        self.providers: dict[str, str] = {}
        self.models: dict[str, str] = {}
        self.vendor_ids: dict[str, str] = {}
        self.scenarios: dict[str, Scenario] = {}
        self.jobs: dict[str, Job] = {}
        # By scenario and job.
        self.picks: dict[tuple[str, str], Pick] = {}
        self.roles: dict[str, Role] = {}
        self.anchor: str | None = None
        self.seats: dict[str, Seat] = {}
        self.default = Pick("", "")
        self.places: dict[tuple[str, ...], str] = {}

    def council(self, origin: Origin) -> Council:
        return Council(
            efforts=self.efforts,
            providers=self.providers,
            models=self.models,
            scenarios=self.scenarios,
            default=self.default,
            jobs=self.jobs,
            picks=self.picks,
            anchor=self.anchor,
            vendor_ids=self.vendor_ids,
            declared_seats=self.seats,
            declared_roles=self.roles,
            places=self.places,
            origins=(origin,),
        )

    def read_efforts(self, section: Node) -> None:
        self.efforts = tuple(dict.fromkeys(item.name() for item in section.items()))

    def read_providers(self, section: Node) -> None:
        for provider, node in _by_name(section).items():
            fields = node.fields(["harness", "models"], ["vendor_ids"])
            self.providers[provider] = fields["harness"].name()
            for item in fields["models"].items():
                model = item.name()
                if model in self.models:
                    item.fail(f"the model {model!r} is listed twice. Keep one.")
                self.models[model] = provider
            for model, child in fields["vendor_ids"].entries().items():
                self.vendor_ids[model] = child.name()
                _key_node(fields["vendor_ids"], model).choice("model", self.models)

    def read_scenarios(self, section: Node) -> None:
        nodes = _by_name(section)
        for name, node in nodes.items():
            fields = node.fields(["harnesses"], ["column"])
            harnesses = [item.choice("harness", self.providers.values()) for item in fields["harnesses"].items()]
            scenario = Scenario(harnesses=frozenset(harnesses), column=fields["column"].name() or name)
            earlier = self.scenarios.values()
            names_in_use = {*nodes, *(other.column for other in earlier)}
            if DEGRADED in (name, scenario.column) or not harnesses:
                node.fail(
                    f"a host with no harness is {DEGRADED}, which has no table. Give a name and harnesses of its own."
                )
            elif any(other.harnesses == scenario.harnesses for other in earlier):
                node.fail("another scenario has the same harnesses, so no host could tell them apart. Keep one.")
            elif scenario.column != name and scenario.column in names_in_use:
                node.fail(f"another scenario already goes by {scenario.column!r}. Choose another column.")
            self.scenarios[name] = scenario

    def read_jobs(self, section: Node) -> None:
        for name, node in _by_name(section).items():
            fields = node.fields(["tier"], ["label", "batching", "rider", "row", "live", "picks"])
            self.jobs[name] = Job(
                tier=fields["tier"].choice("tier", TIERS),
                row=fields["row"].number(None, low=-LARGEST_ROW, high=LARGEST_ROW, whole=True),
                label=fields["label"].text(),
                batching=fields["batching"].text(),
                rider=fields["rider"].flag(False),
                live=fields["live"].flag(None),
            )
            self.places["job", name] = node.where
            self._read_picks(name, fields["picks"])

    def read_stray_picks(self, section: Node) -> None:
        """Picks that the tables hold for a name which is no job."""
        for name, node in section.entries().items():
            if name in self.jobs:
                node.fail(f"{name} is a job. Move these picks into it.")
            self._read_picks(name, node)

    def read_roles(self, section: Node) -> None:
        for name, node in _by_name(section).items():
            fields = node.fields(["job"], ["label", "shows"])
            shows = {}
            for scenario, child in self._by_scenario(fields["shows"]).items():
                # A role's constant may outlive its model, which check reports as a mismatch.
                shows[scenario] = self._pick(child, allow_any_model=True)
            self.roles[name] = Role(
                job=fields["job"].choice("job", self.jobs),
                label=fields["label"].text() or name,
                shows=shows,
            )

    def read_anchor(self, node: Node) -> None:
        if node.given:
            jobs_with_picks = [job for _, job in self.picks]
            self.anchor = node.choice("job", dict.fromkeys([*self.jobs, *jobs_with_picks]))

    def read_seats(self, section: Node) -> None:
        jobs = [name for name, job in self.jobs.items() if job.tier != DETERMINISTIC and not job.rider]
        for name, node in _by_name(section).items():
            fields = node.fields(["job"], ["attempts", "if_missing", "provider"])
            provider = self._provider_of_leg(fields["provider"])
            self.seats[name] = Seat(
                job=fields["job"].choice("job that can take a seat", jobs),
                attempts=fields["attempts"].number(1, low=1, high=MOST_ATTEMPTS, whole=True),
                if_missing=fields["if_missing"].choice("outcome", (FAILS, FALLS_BACK, SKIPPED)) or FAILS,
                provider=provider,
            )

    def read_default(self, node: Node) -> None:
        self.places["default",] = node.where
        if node.value is not None:
            self.default = self._pick(node)

    def _provider_of_leg(self, node: Node) -> str | None:
        """The provider that a seat is pinned to, if it is."""
        provider = node.choice("provider", self.providers)
        if not provider:
            return None
        if provider in self.providers:
            harness = self.providers[provider]
            if not any(scenario.harnesses == {harness} for scenario in self.scenarios.values()):
                node.fail(f"a leg runs from its provider's own table. Add a scenario with only {harness}.")
        return provider

    def _read_picks(self, job: str, node: Node) -> None:
        for scenario, child in self._by_scenario(node).items():
            self.picks[scenario, job] = self._pick(child)
            self.places["pick", scenario, job] = child.where

    def _pick(self, node: Node, allow_any_model: bool = False) -> Pick:
        fields = node.fields(FIELDS)
        model = fields["model"].name() if allow_any_model else fields["model"].choice("model", self.models)
        return Pick(model, fields["effort"].choice("effort", self.efforts))

    def _by_scenario(self, node: Node) -> Mapping[str, Node]:
        """A mapping's children, whose keys must be scenarios."""
        children = node.entries()
        for name in children:
            _key_node(node, name).choice("scenario", self.scenarios)
        return children


def _by_name(node: Node) -> dict[str, Node]:
    """A mapping's children, whose keys must not be blank."""
    return {_key_node(node, name).name(): child for name, child in node.entries().items()}


def _key_node(mapping: Node, key: str) -> Node:
    """A node whose value is a key itself, so that the key can be checked as any value is."""
    return mapping.child(key, key)

"""The control that chooses one host among a few, or finds one among thousands."""

from collections.abc import Sequence
from itertools import islice

from councilsim.core.findings import DEFAULTS
from councilsim.render.controls import Choice, Control, TextBox

# With more than this, a host is typed and not picked from a list.
MOST_LISTED = 30


class HostPicker:
    """Keeps the chosen `host`. That is `defaults` until another is chosen, and again if that one goes."""

    def __init__(self, hosts: Sequence[str] = (DEFAULTS,), noun: str = "host") -> None:
        self.host = DEFAULTS
        self._typed = ""
        self.offer(hosts, noun)

    def offer(self, hosts: Sequence[str], noun: str) -> None:
        """Say which there are, with `defaults` first, and what they are called."""
        self._hosts = hosts
        self._label = noun.capitalize()
        if self.host not in hosts:
            self.host = DEFAULTS

    def controls(self) -> list[Control]:
        """Its control, or nothing if there is nothing to choose."""
        if len(self._hosts) == 1:
            return []
        if len(self._hosts) <= MOST_LISTED:
            options = {host: "none" if host == DEFAULTS else host for host in self._hosts}
            return [Choice(self._label, self._type, self.host, options)]
        wanted = self._typed.casefold()
        matching = list(islice((host for host in self._hosts[1:] if wanted in host.casefold()), MOST_LISTED))
        remark = "not chosen yet" if self._typed and self.host == DEFAULTS else ""
        return [TextBox(self._label, self._type, self._typed, matching, f"one of {len(self._hosts) - 1:,}", remark)]

    def _type(self, text: str) -> None:
        self._typed = text
        self.host = text if text in self._hosts else DEFAULTS

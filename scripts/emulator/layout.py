"""The names and addresses of an emulated cluster. They are the same in each, and private to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

MAX_HOSTS = 250
FOLDER = Path("/run/test-cluster")
# The launchers have a network of their own, so that the links carry and count MPI's traffic alone.
DATA_NET, LAUNCH_NET = "10.0.1", "10.0.2"
LOGIN_ADDRESS = f"{LAUNCH_NET}.254"


@dataclass(frozen=True)
class Host:
    number: int
    site: str
    slots: int

    @property
    def name(self) -> str:
        return f"node{self.number}"

    @property
    def mac(self) -> str:
        return f"02:00:00:00:00:{self.number + 1:02x}"

    def address(self, net: str) -> str:
        return f"{net}.{self.number + 1}"


@dataclass(frozen=True)
class Layout:
    slots: Sequence[Sequence[int]]  # For each site, for each host.
    rate_mbit: float
    site_rate_mbit: float

    @property
    def sites(self) -> list[str]:
        return [f"site{number}" for number in range(len(self.slots))]

    @property
    def hosts(self) -> list[Host]:
        places = [(site, count) for site, counts in zip(self.sites, self.slots) for count in counts]
        return [Host(number, *place) for number, place in enumerate(places)]

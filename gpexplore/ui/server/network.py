"""The addresses that this machine has, and the names that the server answers to."""

import ipaddress
import re
import socket
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil
from tornado.web import Application, RequestHandler

from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import in_a_command, option, worded

LOOPBACK = "127.0.0.1"
LINUX_ROUTES = Path("/proc/net/route")
# How interfaces of VPNs, containers and virtual machines are named.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vbox|u?tun|tap|wg|zt|ppp|ipsec)|vpn|virtual|vmware|tailscale|wireguard", re.I
)


def own_addresses() -> list[str]:
    """The likeliest to be on the room's network comes first: the default route's, unless a VPN has taken that."""
    up, routes = {name for name, stats in psutil.net_if_stats().items() if stats.isup}, _default_routes()

    def rank(name: str, address: str) -> tuple[bool, int, bool]:
        place = next((k for k, route in enumerate(routes) if route in (name, address)), len(routes))
        return bool(_VIRTUAL.search(name)), place, ipaddress.ip_address(address).is_link_local

    found = [
        (name, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET and not ipaddress.ip_address(entry.address).is_loopback
    ]
    return [address for _, address in sorted(found, key=lambda pair: rank(*pair))]


def _default_routes() -> list[str]:
    """Their interfaces, by name or address, best first. Only the system's table is read: nothing is sent."""
    try:
        if sys.platform == "linux":
            rows = [line.split() for line in LINUX_ROUTES.read_text(encoding="utf-8").splitlines()[1:]]
            return [name for _, name in sorted((int(row[6]), row[0]) for row in rows if row[1] == row[7] == "0" * 8)]
        if sys.platform == "win32":
            rows = re.findall(r"0\.0\.0\.0\s+0\.0\.0\.0\s+.+?\s([\d.]+) +(\d+)\s*$", _output("route print -4"), re.M)
            return [address for address, _ in sorted(rows, key=lambda row: int(row[1]))]
        return re.findall(r"^default\s+\S+\s+\S+\s+(\w+)", _output("netstat -rn -f inet"), re.M)
    except (OSError, subprocess.SubprocessError):
        return []


def _output(command: str) -> str:
    return subprocess.run(command.split(), capture_output=True, text=True, errors="replace", timeout=5).stdout


def checked_host(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_.-]+(:\d{1,5})?", text.lower()):
        raise UserError(
            f"{option('allow_host')} takes a name such as gp.example.org or gp.example.org:8443, not {text}."
        )
    return text.lower()


def answer_only_to(application: Application, hosts: Iterable[str]) -> None:
    """A page elsewhere can point its own name at this machine, and the browser then trusts it with the server.

    It cannot do that with a numeric address, so all of those pass.
    """
    known = [r"localhost", r"[\d.]+", r"\[[0-9a-f:.]+\]", *(re.escape(host.partition(":")[0]) for host in hosts)]
    application.add_handlers(rf"(?!(?:{'|'.join(known)})\.?$).*$", [(r".*", _UnknownHost)])


class _UnknownHost(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        remedy = worded(option("allow_host", self.request.host), in_a_command)
        self.finish(f"gpexplore does not answer to this name. If the name is yours, start the server with {remedy}.\n")

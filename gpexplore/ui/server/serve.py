"""What `gpexplore serve` does. It imports late, so that the browser starts and the first view is computed meanwhile."""

import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option
from gpexplore.ui.server.network import LOOPBACK, checked_host, own_addresses

USUAL_PORTS = range(5006, 5056)


def serve(
    port: int | None,
    lan: bool,
    open_browser: bool,
    data: Path | None,
    lessons: Path | None,
    shared: bool = False,
    allowed_hosts: Sequence[str] = (),
) -> None:
    """`shared` applies the limits of `lan` without opening the server to the network, as `allowed_hosts` do."""
    proxies = list(map(checked_host, allowed_hosts))
    with _listener("0.0.0.0" if lan else LOOPBACK, port) as listener:
        port = listener.getsockname()[1]
        names = own_addresses() if lan else []
        urls = [f"http://{name}:{port}" for name in names]
        # A lecturer hears of a bad file before the class hears of the address.
        if not (may_refuse := data or lessons):
            _announce(port, urls if lan else None, open_browser)

        from gpexplore.studies.warm_up import compute_first_picture
        from gpexplore.ui.server.hosting import HOSTING

        HOSTING.shared, HOSTING.lan_url = lan or shared or bool(proxies), next(iter(urls), None)
        if may_refuse:
            HOSTING.offer(data, lessons)
            _announce(port, urls if lan else None, open_browser)
        threading.Thread(target=compute_first_picture, daemon=True).start()

        from gpexplore.ui.server.application import answer_on

        own_names = [socket.gethostname(), f"{socket.gethostname()}.local"] if lan else []
        loop = answer_on(listener, ["localhost", LOOPBACK, *names, *own_names], proxies)
        _stop_on_signals()  # again, as Panel sets a handler of its own
        loop.start()


def _announce(port: int, lan_urls: Sequence[str] | None, open_browser: bool) -> None:
    """A browser that comes before the app is ready waits in the socket's queue."""
    _stop_on_signals()
    print(f"gpexplore is at http://localhost:{port}  (Ctrl-C stops it)", flush=True)
    if lan_urls is not None:
        print(f"Other machines open {lan_urls[0]}" if lan_urls else "This machine is on no network.", flush=True)
    if lan_urls and lan_urls[1:]:
        print(f"If that fails, try {' or '.join(lan_urls[1:])}", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(f"http://localhost:{port}",), daemon=True).start()


def _stop_on_signals() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: os._exit(0))


def _listener(address: str, wanted: int | None) -> socket.socket:
    if wanted is not None and not 0 <= wanted < 2**16:
        raise UserError(f"{option('port')} must be from 0 to 65535, not {wanted}.")
    for port in USUAL_PORTS if wanted is None else [wanted]:
        try:
            return socket.create_server((address, port), backlog=socket.SOMAXCONN)
        except OSError as error:
            reason = os.strerror(error.errno or 0)
    raise UserError(f"Port {port} cannot be used ({reason}). Choose another with {option('port')}.")

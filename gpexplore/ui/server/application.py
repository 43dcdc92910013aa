"""Panel's server, with the app as its only page."""

import asyncio
import gc
import logging
import socket
import sys
import threading
from collections.abc import Sequence
from typing import Any

from panel.io.server import get_server
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.websocket import WebSocketClosedError

from gpexplore.runtime.heap import keep_trimming
from gpexplore.ui.app import create_app
from gpexplore.ui.compat import web_application
from gpexplore.ui.server.compression import CompressOnce
from gpexplore.ui.server.hosting import HOSTING
from gpexplore.ui.server.network import LOOPBACK, answer_only_to
from gpexplore.ui.server.scheduler import SCHEDULER
from gpexplore.ui.server.warming import warm_when_idle

# A page fits several models or sizes, on a machine that may be slower than the estimates assume.
OVERRUN = 4


def answer_on(listener: socket.socket, hosts: Sequence[str], proxies: Sequence[str]) -> IOLoop:
    """The loop that serves the app once it is started."""
    SCHEDULER.most_seconds = OVERRUN * HOSTING.allowance.seconds
    hosts = [host.lower() for host in (*hosts, *(proxy.partition(":")[0] for proxy in proxies))]
    server = get_server(
        {"/": create_app},
        port=0,
        address=LOOPBACK,
        websocket_origin=[*proxies, *(f"{host}:{listener.getsockname()[1]}" for host in hosts)],
        check_unused_sessions_milliseconds=5000,
        unused_session_lifetime_milliseconds=60_000,
    )
    application = web_application(server)
    application.transforms = [CompressOnce]  # in place of the compression that newer Panels switch on
    answer_only_to(application, hosts)
    # Bokeh cannot be given a socket, so the one that it has opened gives way.
    server.unlisten()
    listener.setblocking(False)
    HTTPServer(application).add_socket(listener)
    # Fits run as many short NumPy calls, each of which would otherwise wait 5 ms to get the GIL back.
    sys.setswitchinterval(0.001)
    # A full collection would walk every imported object, and hold up all pages while it did.
    gc.freeze()
    server.start()
    server.io_loop.asyncio_loop.set_exception_handler(_unless_a_tab_closed)
    logging.getLogger("bokeh.server.views.ws").addFilter(lambda record: "connection was closed" not in str(record.msg))
    for chore in (warm_when_idle, keep_trimming):
        threading.Thread(target=chore, daemon=True).start()
    return server.io_loop


def _unless_a_tab_closed(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Panel would log a traceback for each update that was on its way to it."""
    if not isinstance(context.get("exception"), WebSocketClosedError):
        loop.default_exception_handler(context)

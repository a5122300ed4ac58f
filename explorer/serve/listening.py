"""Where the server listens, and the address that it gives out."""

import errno
import socket

from jupyter_client.localinterfaces import public_ips
from tornado.netutil import bind_sockets

from explorer.jobs.link import LOOPBACK
from stan_free_models.errors import InputError

DEFAULT_PORT = 8866
EVERY_ADDRESS = ("", "0.0.0.0", "::")


def bind(host: str | None, port: int | None) -> list[socket.socket]:
    host = LOOPBACK if host is None else host
    try:
        return bind_sockets(DEFAULT_PORT if port is None else port, host)
    except (OSError, OverflowError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        if port is None and code == errno.EADDRINUSE:
            return bind_sockets(0, host)
        if code == errno.EADDRNOTAVAIL or isinstance(error, socket.gaierror | UnicodeError):
            raise InputError(
                f"{host} is not an address of this computer. Give one that is, or --host alone."
            ) from error
        raise InputError(
            f"Port {port or DEFAULT_PORT} cannot be used ({error}). "
            "Choose another, or leave the port out."
        ) from error


def address(host: str | None, port: int) -> str:
    if host in EVERY_ADDRESS:
        host = next((ip for ip in public_ips() if not ip.startswith("169.254.")), None)
    host = host or LOOPBACK
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"

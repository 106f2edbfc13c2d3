"""Where the table listens. Addresses come from the machine's interfaces, and nothing is contacted."""

import errno
import ipaddress
import socket

import ifaddr

LOOPBACK = "127.0.0.1"
# Home routers use the first most, and containers and VPNs the last.
_HOME_NETWORKS = [*map(ipaddress.IPv4Network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12"))]


def home_addresses() -> list[str]:
    """This machine's private addresses, the likeliest to be the home network's first."""
    own = [
        ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
    ]
    return [ip for network in _HOME_NETWORKS for ip in own if ipaddress.IPv4Address(ip) in network]


def guests_address(chosen: str | None) -> str:
    if chosen is None:
        if not (found := home_addresses()):
            raise ValueError(
                "this computer is on no private network: join one, or give --host ADDRESS"
            )
        return found[0]
    try:
        address = ipaddress.IPv4Address(chosen)
    except ValueError:
        raise ValueError(
            f"--host takes an IPv4 address, such as 192.168.1.5, not {chosen!r}"
        ) from None
    if address.is_unspecified:
        raise ValueError("--host takes the address of one interface, since the invitation names it")
    return str(address)


def listen(port: int, addresses: list[str]) -> list[socket.socket]:
    """On one port at each address. Port 0 takes any that is free at the first."""
    if port > 65535:
        raise ValueError(f"--port must be from 0 to 65535, not {port}")
    listeners = []
    for address in dict.fromkeys(addresses):
        try:
            listener = socket.create_server((address, port))
        except OSError as error:
            causes = {
                errno.EADDRINUSE: f"port {port} is in use: close the other table, or choose another --port",
                errno.EADDRNOTAVAIL: f"{address} is not an address of this computer",
            }
            if error.errno not in causes:
                raise
            raise ValueError(causes[error.errno]) from None
        # asyncio leaves Nagle's algorithm on for a socket that it did not make: 40 ms a reply.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listeners.append(listener)
        port = listener.getsockname()[1]
    return listeners


def host_header(address: str, port: int) -> str:
    return address if port == 80 else f"{address}:{port}"

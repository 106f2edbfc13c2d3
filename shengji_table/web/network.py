"""Where the table listens. Addresses come from the machine's interfaces, and nothing is contacted."""

import errno
import ipaddress
import re
import socket

import ifaddr

LOOPBACK = "127.0.0.1"
# Home routers use the first most, and containers and VPNs the last.
_HOME_NETWORKS = [*map(ipaddress.IPv4Network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12"))]
# Parts of an adapter's name, on Linux, macOS or Windows.
_VIRTUAL = re.compile(
    r"virtual|vmware|hyper-v|vpn|wsl|tailscale|zerotier|wireguard|wintun"
    r"|^(docker|br-|bridge|veth|virbr|vbox|vmnet|vnic|lx[cd]br|podman|u?tun|tap|wg|zt|ppp)",
    re.IGNORECASE,
)
_WIRELESS = re.compile(r"wi-?fi|wireless|wlan|802\.11|^wl|^en0$", re.IGNORECASE)


def home_addresses() -> list[str]:
    """This machine's private addresses: a wireless adapter's first, and virtual adapters' last."""
    ranked = []
    for adapter in ifaddr.get_adapters():
        for ip in (each for each in adapter.ips if isinstance(each.ip, str)):
            names = adapter.nice_name, ip.nice_name
            kind = any(map(_VIRTUAL.search, names)), not any(map(_WIRELESS.search, names))
            ranked += [
                (kind, place, str(ip.ip))
                for place, network in enumerate(_HOME_NETWORKS)
                if ipaddress.IPv4Address(ip.ip) in network
            ]
    return list(dict.fromkeys(address for *_, address in sorted(ranked)))


def guests_addresses(chosen: str | None) -> list[str]:
    """Those that the table may be shared at. It starts with the first."""
    if chosen is None:
        if not (found := home_addresses()):
            raise ValueError(
                "this computer is on no private network: join one, or give --host ADDRESS"
            )
        return found
    try:
        address = ipaddress.IPv4Address(chosen)
    except ValueError:
        raise ValueError(
            f"--host takes an IPv4 address, such as 192.168.1.5, not {chosen!r}"
        ) from None
    if address.is_unspecified:
        raise ValueError("--host takes the address of one interface, since the invitation names it")
    return [str(address)]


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

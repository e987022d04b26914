"""Which addresses a webhook may reach: public ones, and the networks that the operator allows."""

import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Networks = Sequence[IPv4Network | IPv6Network]

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


class PrivateAddress(OSError):
    def __init__(self) -> None:
        super().__init__("its address is private, and DECIBAN_WEBHOOK_ALLOW does not name it")


def is_allowed(text: str, allow: Networks) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, which is where the packets go.
        nat64 = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or nat64 or address
    if any(address in network for network in allow):
        return True
    unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return address.is_global and unicast


def resolve(host: str, allow: Networks, seconds: float) -> list[str]:
    """The host's addresses, if every one of them is allowed."""
    # A look-up takes no time-out and cannot be interrupted, so a slow one is left to its thread.
    thread = ThreadPoolExecutor(1)
    found = thread.submit(socket.getaddrinfo, host.strip("[]"), None, type=socket.SOCK_STREAM)
    thread.shutdown(wait=False)
    if wait([found], seconds).not_done:
        raise TimeoutError("looking up its name timed out")
    addresses = [str(info[4][0]) for info in found.result()]
    if not all(is_allowed(address, allow) for address in addresses):
        raise PrivateAddress
    return addresses

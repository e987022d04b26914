"""An HTTP transport that connects only to addresses that a webhook may reach."""

import socket
from contextlib import suppress

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from deciban.actions.webhooks.addresses import Networks, resolve


def guarded_adapter(allow: Networks, connections: int) -> HTTPAdapter:
    """Use it without a session, which would follow redirects and take a proxy's help."""

    def connect(self: HTTPConnection) -> socket.socket:
        # To the very address that was checked: a second look-up could give another.
        *others, last = resolve(self.host, allow)
        timeout = self.timeout if isinstance(self.timeout, int | float) else None
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, self.port), timeout)
        return socket.create_connection((last, self.port), timeout)

    class Plain(HTTPConnectionPool):
        class ConnectionCls(HTTPConnection):
            _new_conn = connect

    class Secure(HTTPSConnectionPool):
        class ConnectionCls(HTTPSConnection):
            _new_conn = connect

    adapter = HTTPAdapter(pool_maxsize=connections)
    adapter.poolmanager.pool_classes_by_scheme = {"http": Plain, "https": Secure}
    return adapter

"""A relay on loopback, whose traffic can be cut as a phone's is: with no connection closed."""

import contextlib
import socket
import threading

from shengji_table.web import network

ADDRESS = "127.0.0.2"


class Relay:
    def __init__(self, table):
        self._port, self._sockets = table.port, []
        self._listener = socket.create_server((ADDRESS, table.port))
        self.url, self.carries = f"http://{ADDRESS}:{table.port}/", threading.Event()
        table.server._hosts.add(network.host_header(ADDRESS, table.port))
        self.carries.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.carries.set()
        for each in (self._listener, *self._sockets):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection((network.LOOPBACK, self._port))
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(2**16)) and self.carries.wait():
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

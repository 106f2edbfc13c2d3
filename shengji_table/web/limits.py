"""How much one visitor may ask of the table. docs/table.md states these."""

import asyncio
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

LARGEST_MESSAGE = 4096
MESSAGES_A_SECOND, MESSAGE_BURST = 20, 100  # for each person
REQUESTS_A_SECOND, REQUEST_BURST = 100, 1000  # over HTTP, for each address
SLOW_JOBS = 4  # hints, reviews and lists that one person has waiting
PAGES_A_PERSON = 8
CONNECTIONS_AN_ADDRESS, CONNECTIONS = 64, 384  # Windows can wait on 512 sockets at most
HELLO_SECONDS = 10


class Throttle:
    """A token bucket. Whoever has emptied it waits, and so holds up only themselves."""

    def __init__(self, rate: float, burst: int) -> None:
        self._gap, self._credit, self._free_at = 1 / rate, burst / rate, 0.0

    async def wait(self) -> None:
        now = time.monotonic()
        self._free_at = max(self._free_at, now) + self._gap
        await asyncio.sleep(self._free_at - self._credit - now)


class Allowance:
    """One person's, however many pages they open."""

    def __init__(self) -> None:
        self.messages = Throttle(MESSAGES_A_SECOND, MESSAGE_BURST)
        self.thread = asyncio.Lock()
        self.slow_jobs = 0


class CountedProtocol(H11Protocol):
    """Uvicorn's own limit is for all visitors together, so one of them could use it up."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        address = self.client and self.client[0]
        peers = [each.transport.get_extra_info("peername") for each in self.connections]
        alike = sum(bool(peer) and peer[0] == address for peer in peers)
        if alike > CONNECTIONS_AN_ADDRESS or len(self.connections) > CONNECTIONS:
            transport.abort()

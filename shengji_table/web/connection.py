"""One page's WebSocket: its secret, its commands, and the states that are pushed to it."""

import asyncio
import contextlib
import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pydantic
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from shengji_env.arrays import JsonObject
from shengji_env.files import first_problem

from ..base import Checked, Refused
from ..room.commands import COMMANDS, Asker, Slow
from ..room.people import MOST_GUESTS, People
from ..room.presence import Page
from ..room.room import Room
from ..room.state import state_for
from ..saved.library import cause_of
from . import limits

UNKNOWN, REMOVED, UNINVITED, CROWDED = (
    4401,
    4403,
    4410,
    4429,
)  # close codes, which the page explains
_STARTING_SECONDS = 0.5
# One for each person, apart from those in which the bots think.
_SLOW_THREADS = ThreadPoolExecutor(MOST_GUESTS + 1)


class Hello(Checked):
    key: str = ""
    ticket: str = ""
    invitation: str = ""


class Envelope(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="allow")

    id: int
    do: str


class Dismissed(Exception):
    """The page's secret has stopped working."""


def failure(error: Exception) -> JsonObject:
    if isinstance(error, Refused):
        return {"code": error.code, **error.values}
    if isinstance(error, pydantic.ValidationError):
        return {"code": "bad_request", "detail": first_problem(error)}
    if isinstance(error, ValueError):
        return {"code": "bad_request", "detail": str(error)}
    if isinstance(error, OSError):
        return {"code": cause_of(error)}
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return {"code": "internal"}


class Door:
    """Lets pages in. `room` is done once the kernels are compiled; until then, they are told to wait."""

    def __init__(self, people: People, room: "asyncio.Future[Room]") -> None:
        self._people, self._room = people, room
        self._allowances: dict[str, limits.Allowance] = {}

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            await _transmit(socket, {"type": "websocket.close", "code": await self._admit(socket)})

    def allowance(self, page: Page, socket: WebSocket) -> limits.Allowance:
        who = page.person or (socket.client.host if socket.client else "")
        return self._allowances.setdefault(who, limits.Allowance())

    async def _admit(self, socket: WebSocket) -> int:
        try:
            async with asyncio.timeout(limits.HELLO_SECONDS):
                hello = Hello.model_validate_json(await _receive(socket))
        except (TimeoutError, pydantic.ValidationError):
            return UNKNOWN
        people = self._people
        person = people.redeem(hello.ticket) or people.owner_of(hello.key)
        if not person and not people.invites(hello.invitation):
            is_outdated = people.sharing and hello.invitation and not hello.key
            return (
                REMOVED if people.was_removed(hello.key) else UNINVITED if is_outdated else UNKNOWN
            )
        await _tell(socket, {"welcome": {"key": person and person.key}})
        while not self._room.done():
            await _tell(socket, {"starting": True})
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_STARTING_SECONDS):
                    await _receive(socket)  # nothing is due yet: this is to hear of a close
                return UNKNOWN
        room, page = self._room.result(), Page(person.id if person else None)
        if person and sum(each.person == person.id for each in room.pages) >= limits.PAGES_A_PERSON:
            return CROWDED
        connection = _Connection(self, socket, room, page)
        await connection.run()
        return REMOVED if people.was_removed(connection.key) else UNKNOWN


class _Connection:
    def __init__(self, door: Door, socket: WebSocket, room: Room, page: Page) -> None:
        self._door, self._socket, self._room, self._page = door, socket, room, page
        self.key = ""
        self._sent: JsonObject | None = None
        self._sending = asyncio.Lock()

    async def run(self) -> None:
        self._room.pages.add(self._page)
        try:
            self._room.refresh()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._push())
                await self._listen(tasks)
        except* (Dismissed, WebSocketDisconnect):
            pass
        finally:
            self._room.pages.discard(self._page)
            self._room.refresh()

    def _check_welcome(self) -> None:
        """Someone who is still typing their name stays, even if the invitation changes."""
        if person := self._page.person:
            if person not in self._room.people.admitted:
                raise Dismissed
            self.key = self._room.people.admitted[person].key

    async def _push(self) -> None:
        """Only the newest state is ever waiting, so a page that stalls costs nothing."""
        while True:
            await self._page.stale.wait()
            self._page.stale.clear()
            await self._send(None)

    async def _send(self, reply: JsonObject | None) -> None:
        """The state goes first, and only if it has changed: a message's coming is itself a sign."""
        async with self._sending:
            self._check_welcome()
            if (state := state_for(self._room, self._page.person)) != self._sent:
                self._sent = state
                await _tell(self._socket, {"state": state})
            if reply:
                await _tell(self._socket, reply)

    async def _listen(self, tasks: asyncio.TaskGroup) -> None:
        while True:
            text = await _receive(self._socket)
            allowance = self._door.allowance(self._page, self._socket)
            await allowance.messages.wait()
            self._check_welcome()
            number, answer = None, None
            try:
                envelope = Envelope.model_validate_json(text)
                number = envelope.id
                answer = self._obey(envelope)
                if callable(answer) and allowance.slow_jobs >= limits.SLOW_JOBS:
                    raise Refused("busy")
            except Exception as error:
                await self._send({"reply": number, "error": failure(error)})
                continue
            if callable(answer):
                self._start(tasks, number, answer, allowance)
            else:
                await self._send({"reply": number, "result": answer})

    def _obey(self, envelope: Envelope) -> JsonObject | Slow | None:
        if envelope.do not in COMMANDS:
            raise Refused("bad_request", detail="there is no such command")
        command = COMMANDS[envelope.do].model_validate(envelope.model_extra)
        try:
            return command.run_for(Asker(self._room, self._page))
        finally:
            self._room.refresh()

    def _start(
        self, tasks: asyncio.TaskGroup, number: int, work: Slow, allowance: limits.Allowance
    ) -> None:
        """A person's slow jobs take turns, and go on if the page leaves: a thread cannot be stopped."""

        async def take_turn() -> JsonObject:
            try:
                async with allowance.thread:
                    return {
                        "result": await asyncio.get_running_loop().run_in_executor(
                            _SLOW_THREADS, work
                        )
                    }
            except Exception as error:
                return {"error": failure(error)}
            finally:
                allowance.slow_jobs -= 1

        async def answer(job: "asyncio.Task[JsonObject]") -> None:
            await self._send({"reply": number} | await asyncio.shield(job))

        allowance.slow_jobs += 1
        tasks.create_task(answer(asyncio.create_task(take_turn())))


async def _transmit(socket: WebSocket, message: Message) -> None:
    try:
        await socket.send(message)
    except RuntimeError:  # how Starlette and Uvicorn answer once the socket has closed
        raise WebSocketDisconnect from None


async def _tell(socket: WebSocket, content: JsonObject) -> None:
    await _transmit(socket, {"type": "websocket.send", "text": json.dumps(content)})


async def _receive(socket: WebSocket) -> str:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or ""

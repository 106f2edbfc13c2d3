"""The record format: a deal or a match as JSON. `Game` and `Match` replay it."""

import json
from typing import Annotated, Any, Literal

import pydantic

from ..arrays import JsonObject
from ..files import PathLike, check_version, first_problem, read_text, write_atomically

FORMAT = "shengji-record"
VERSION = 1
LARGEST_RECORD = 4 * 2**20
MOST_DEALS = 20_000  # more real deals would not fit in that size


class RecordError(ValueError):
    """A record that cannot be read or replayed."""


class NotARecord(RecordError):
    """It is JSON of some other kind."""


class _Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)

    # Pydantic would describe every fault, which for a file of faults takes gigabytes.
    @pydantic.model_validator(mode="before")
    @classmethod
    def _stop_at_an_unknown_key(cls, fields: object) -> object:
        for key in fields if isinstance(fields, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r:.40}")
        return fields


_Unchecked = list[Any]
_BY_SEAT = pydantic.Field(max_length=6, fail_fast=True)


class DeckStart(_Strict):
    level: str
    levels: str
    dealer: int | None
    first: int
    deck: str


class HandsStart(_Strict):
    level: str
    trump: str | None
    dealer: int
    burier: int
    leader: int
    calls: str
    hands: Annotated[list[str], _BY_SEAT]
    bottom: str
    points: Annotated[list[int], _BY_SEAT] = []
    friends: Annotated[list[int], _BY_SEAT] = []
    played: Annotated[list[str], _BY_SEAT] = []


class DealRecord(_Strict):
    start: DeckStart | None = None
    position: HandsStart | None = None
    moves: _Unchecked  # checked as they are replayed, so that a fault has its move's number
    picks: _Unchecked = []


class Record(_Strict):
    format: str = FORMAT
    version: int = VERSION
    kind: Literal["deal", "match"]
    rules: JsonObject
    seed: int | None = None  # a match's, which shuffles its later deals
    notes: JsonObject = {}
    deals: Annotated[
        list[DealRecord], pydantic.Field(min_length=1, max_length=MOST_DEALS, fail_fast=True)
    ]

    def to_json(self) -> str:
        fields = {"format": self.format, "version": self.version} | self.model_dump(
            exclude_defaults=True
        )
        text = json.dumps(fields, indent=1, ensure_ascii=False) + "\n"
        if len(text.encode()) > LARGEST_RECORD:
            raise RecordError(
                f"the record would be larger than the limit of {LARGEST_RECORD:,} bytes"
            )
        return text

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_json().encode())

    @classmethod
    def from_json(cls, text: str) -> "Record":
        if len(text) > LARGEST_RECORD:
            raise RecordError(f"the record is larger than the limit of {LARGEST_RECORD:,} bytes")
        try:
            fields = json.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise RecordError(f"the record is not valid JSON: {error}") from None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise NotARecord(f'this is not a game record: it lacks "format": "{FORMAT}"')
        try:
            check_version(fields.get("version"), VERSION, "the record")
            return cls.model_validate(fields)
        except pydantic.ValidationError as error:
            raise RecordError(f"the record is damaged: {first_problem(error)}") from None
        except ValueError as error:
            raise RecordError(str(error)) from None

    @classmethod
    def load(cls, path: PathLike) -> "Record":
        try:
            return cls.from_json(read_text(path, LARGEST_RECORD))
        except ValueError as error:
            kind = NotARecord if isinstance(error, NotARecord) else RecordError
            raise kind(f"{path}: {error}") from None

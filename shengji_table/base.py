"""What every part of the table shares: its refusals, and its way of checking data."""

from typing import Annotated

import pydantic

from shengji_env import SEATS

Seat = Annotated[int, pydantic.Field(ge=0, lt=SEATS)]


class Refused(Exception):
    """A request that cannot be met. The page translates `code`, and fills in `values`."""

    def __init__(self, code: str, **values: object) -> None:
        super().__init__(code)
        self.code, self.values = code, values


class Checked(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid", frozen=True)

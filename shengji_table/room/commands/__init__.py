"""Everything that a page may ask. `do` picks the command, and the rest are its fields."""

from .base import Asker, Command, Slow
from .lobby import COMMANDS as _LOBBY
from .matches import COMMANDS as _MATCHES
from .playing import COMMANDS as _PLAYING

COMMANDS = _LOBBY | _MATCHES | _PLAYING

__all__ = ["COMMANDS", "Asker", "Command", "Slow"]

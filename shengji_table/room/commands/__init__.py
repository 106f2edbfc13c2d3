"""Everything that a page may ask. `do` picks the command, and the rest are its fields."""

from .base import Asker, Command, Slow
from .lobby import COMMANDS as _GATHERING
from .matches import COMMANDS as _MATCHES
from .playing import COMMANDS as _PLAYING

COMMANDS = _GATHERING | _MATCHES | _PLAYING

__all__ = ["COMMANDS", "Asker", "Command", "Slow"]

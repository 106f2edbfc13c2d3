"""Programs as players, named `exec:COMMAND`: see docs/programs.md for the protocol."""

from .agent import ProgramAgent
from .program import MOVE_SECONDS, Overrun, Program, end_programs, terms

__all__ = ["MOVE_SECONDS", "Overrun", "Program", "ProgramAgent", "end_programs", "terms"]

"""Declaring an operation that is written in LLVM's own language."""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext as Context
from numba.core.typing import Signature
from numba.extending import intrinsic

__all__ = ["Context", "intrinsic_for"]

Generator = Callable[[Context, ir.IRBuilder, list[types.Type], list[ir.Value]], ir.Value | None]


def intrinsic_for(signature: Callable[..., Signature], generate: Generator) -> Callable[..., Any]:
    """`signature` maps the arguments' types to a Numba signature, and `generate` writes the code."""

    def lower(
        context: Context, builder: ir.IRBuilder, typed: Signature, values: list[ir.Value]
    ) -> ir.Value | None:
        return generate(context, builder, list(typed.args), values)

    def define(typing_context: object, *kinds: types.Type) -> tuple[Signature, object]:
        return signature(*kinds), lower

    # Numba reads the operation's parameters off this function, less the first.
    define.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD)
            for name in ("typing_context", *inspect.signature(signature).parameters)
        ]
    )
    return intrinsic(define)

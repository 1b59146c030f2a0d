"""Compiles the inner loops, or *kernels*, with numba. The tests hold each to a plain version.

numba takes a second and 100 MB to load, so a module of kernels is imported only by the function
that calls it. Sums are added up in the order written, so every processor gets the same ones.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from learner import lms

Function = TypeVar("Function", bound=Callable[..., object])

_kernels: list[Any] = []


def _hash_of(folder: Traversable) -> str:
    """A hash of every module in the folder, and in those below it."""
    digest = sha256()
    for entry in sorted(folder.iterdir(), key=str):
        if not entry.name.removesuffix(".py").isidentifier() or entry.name == "__pycache__":
            continue
        if entry.name.endswith(".py"):
            digest.update(entry.read_bytes())
        elif entry.is_dir():
            digest.update(_hash_of(entry).encode())
    return digest.hexdigest()[:12]


@cache
def _source_hash() -> str:
    return _hash_of(files("learner"))


def kernel(function: Function) -> Function:
    """Compiles a function at its first call, and keeps the code on disk until `learner` changes."""
    # numba notices a change only in the function's own file. After an upgrade, it would go on
    # running the old helpers and constants from other files. But it files code under this name.
    function.__qualname__ += f"_{_source_hash()}"
    compiled = njit(cache=True, nogil=True, error_model="numpy")(function)
    if compiled is not function:  # it is, if NUMBA_DISABLE_JIT is set
        _kernels.append(compiled)
    return cast(Function, compiled)


def has_compiled() -> bool:
    """Whether this process has had to compile a kernel, for want of its code on disk."""
    return any(compiled.stats.cache_misses for compiled in _kernels)


def helper(function: Function) -> Function:
    """Lets kernels call a function, as part of their own code. For Python it stays as it is."""
    register_jitable(error_model="numpy", forceinline=True)(function)
    return function


correction = helper(lms.correction)

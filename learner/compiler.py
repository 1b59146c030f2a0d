"""Compiles the inner loops, or *kernels*, with numba. The tests hold each to a plain version.

numba takes a second and 100 MB to load, so a module of kernels is imported only by the function
that calls it. This is the one file that uses numba's private names.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, TypeVar, cast

from numba import njit

from learner import lms

Function = TypeVar("Function", bound=Callable[..., object])

_kernels: list[Any] = []


@cache
def _source_hash(folder: Traversable) -> bytes:
    """A hash of every module in the folder, and in those below it."""
    digest = sha256()
    for entry in sorted(folder.iterdir(), key=str):
        if entry.name.endswith(".py"):
            digest.update(entry.read_bytes())
        elif entry.is_dir() and entry.name.isidentifier() and entry.name != "__pycache__":
            digest.update(_source_hash(entry))
    return digest.digest()


def kernel(function: Function, **options: Any) -> Function:
    """Compiles a function at its first call, and keeps the code on disk until `learner` changes."""
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT is set
        return function
    # numba notices a change only in the function's own file. After an upgrade, it would go on
    # running the old helpers and constants that the function took from other files.
    compiled._cache._cache_file._source_stamp = _source_hash(files("learner"))
    _kernels.append(compiled)
    return cast(Function, compiled)


def has_compiled() -> bool:
    """Whether this process has had to compile a kernel, for want of its code on disk."""
    return any(compiled.stats.cache_misses for compiled in _kernels)


def helper(function: Function, **options: Any) -> Function:
    """Helpers allocate nothing, so they can skip numba's reference counting, which is slow."""
    return kernel(function, _nrt=False, no_cfunc_wrapper=True, **options)


correction = helper(lms.correction)

"""Compiles the inner loops, or *kernels*, with numba. The tests hold each to a plain version.

numba takes a second and 100 MB to load, so a module of kernels is imported only by the function
that calls it. This is the one file that uses numba's private names.
"""

from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.runtime.nrt import rtsys

from learner import lms

Function = TypeVar("Function", bound=Callable[..., object])

# The folders whose functions and constants end up in compiled code.
SOURCES = (".", "ntuple", "search", "people", "training")

_kernels: list[Any] = []


@cache
def _source_stamp() -> bytes:
    entries = (entry for folder in SOURCES for entry in (files("learner") / folder).iterdir())
    modules = sorted((entry for entry in entries if entry.name.endswith(".py")), key=str)
    return sha256(b"".join(module.read_bytes() for module in modules)).digest()


def _load_code(store: Any, signature: Any, context: Any) -> Any:
    """numba would first import the rest of its compiler: 14 MB, which stored code does not need."""
    rtsys.initialize(context)
    with store._guard_against_spurious_io_errors():
        return store._load_overload(signature, context)


def kernel(function: Function, **options: Any) -> Function:
    """Its code is kept on disk, with the helpers and constants that it takes from other files."""
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    # numba would notice a change only in the function's own file.
    if compiled is not function:  # as it is with NUMBA_DISABLE_JIT
        compiled._cache._cache_file._source_stamp = _source_stamp()
        compiled._cache.load_overload = partial(_load_code, compiled._cache)
        _kernels.append(compiled)
    return cast(Function, compiled)


def has_compiled() -> bool:
    """Whether this process has had to compile a kernel, for want of its code on disk."""
    return any(compiled.stats.cache_misses for compiled in _kernels)


def helper(function: Function, **options: Any) -> Function:
    """Helpers allocate nothing, so they can skip numba's reference counting, which is slow."""
    return kernel(function, _nrt=False, no_cfunc_wrapper=True, **options)


correction = helper(lms.correction)

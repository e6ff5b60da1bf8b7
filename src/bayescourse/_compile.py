"""Compile kernels with numba, and keep the machine code between runs.

numba is slow to import, so nothing here imports it until a kernel is first called.
"""

import gc
import hashlib
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, update_wrapper
from inspect import signature
from pathlib import Path
from time import monotonic, process_time
from types import FunctionType
from typing import Any, TypeVar, cast

from bayescourse._progress import notice

F = TypeVar("F", bound=Callable[..., Any])
Test = Callable[..., bool]

COMPILING = "Compiling. Later runs will load the result."
PYTHON_ALLOWANCE = 1.0  # seconds: between the times to load a kernel and to compile it
# Dividing by zero gives infinity, as in NumPy; and no kernel is called from C.
ALWAYS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# No reference counting, which can take longer than a short loop's arithmetic and
# rules out making arrays; and a * b + c may be fused into one instruction.
LEAN: dict[str, Any] = {"_nrt": False, "fastmath": {"contract"}}

_waiting: list[Callable[[], None]] = []
_lock = threading.RLock()


def jitable(function: F) -> F:
    """Leave a function as plain Python, and let compiled code call it too."""
    return compile_as(function, function, forceinline=True)


def jitable_inline(function: F) -> F:
    """Like `jitable`, but paste the function's source into each compiled caller.

    numba optimises a function together with all that it calls, so a thin layer over
    a large function takes as long to compile as that function does, unless pasted.
    """
    # These are the marks by which numba knows a function of `njit(inline="always")`.
    vars(function).update(py_func=function, targetoptions={"inline": "always"})
    return jitable(function)


def jitable_lean(function: F) -> F:
    """Like `jitable`, for a large function that its compiled callers should share."""
    return compile_as(function, function, **LEAN)


def compile_as(function: F, spelling: Callable[..., Any], **options: Any) -> F:
    """Have compiled code run `spelling` wherever it calls `function`."""

    def register_overload() -> None:
        from numba.extending import overload

        overload(function, ALWAYS | options, strict=False)(lambda *types: spelling)

    once_numba_is_imported(register_overload)
    return function


def once_numba_is_imported(registration: Callable[[], None]) -> None:
    """Make a call that needs numba, but not before something else imports it."""
    _waiting.append(registration)
    if "numba" in sys.modules:
        register()


def register() -> None:
    """Tell numba of the jitable functions. numba also calls this, as an extension."""
    with _lock:
        while _waiting:
            _waiting.pop()()


def compiled(function: F, is_brief: Test | None = None, **options: Any) -> F:
    """Return a twin of a function that is compiled, or loaded, on its first call.

    Until numba is imported, calls whose arguments pass `is_brief` run as plain
    Python instead, for `PYTHON_ALLOWANCE` in all.
    """
    return cast(F, Kernel(function, is_brief, options))


def compiled_lean(function: F, **options: Any) -> F:
    """Like `compiled`, for a function that makes no array."""
    return compiled(function, **LEAN | options)


class Kernel:
    """A compiled function for Python to call. `py_func` is the plain one."""

    seconds_in_python = seconds_compiling = 0.0  # of all kernels together

    def __init__(
        self,
        function: Callable[..., Any],
        is_brief: Test | None,
        options: dict[str, Any],
    ) -> None:
        update_wrapper(self, function)
        self.py_func, self.is_brief, self.options = function, is_brief, options
        self.machine_code: Any = None

    def __call__(self, *args: Any) -> Any:
        if self.machine_code is None:
            may_wait = Kernel.seconds_in_python < PYTHON_ALLOWANCE
            if (
                may_wait
                and "numba" not in sys.modules
                and self.is_brief
                and self.is_brief(*args)
            ):
                return self._run_as_python(args)
            with _lock, _without_garbage_collection():
                self._load(args)
        try:
            return self.machine_code(*args)
        except SystemError as error:  # what numba makes of Ctrl-C as a kernel returns
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise cause if isinstance(cause, KeyboardInterrupt) else error from None

    def _run_as_python(self, args: tuple[Any, ...]) -> Any:
        import numpy as np

        start = process_time()
        with np.errstate(all="ignore"):  # as compiled code does
            result = self.py_func(*args)
        Kernel.seconds_in_python += process_time() - start
        return result

    def _load(self, args: tuple[Any, ...]) -> None:
        import numba

        if numba.config.DISABLE_JIT:
            self.machine_code = self.py_func
        if self.machine_code is not None:
            return
        register()
        twin, options = self._twin(), ALWAYS | self.options
        try:
            dispatcher = numba.njit(twin, cache=True, **options)
        except RuntimeError:  # no folder is writable: compile in each process
            dispatcher = numba.njit(twin, **options)
        left_out = list(signature(twin).parameters.values())[len(args) :]
        omitted = (numba.types.Omitted(each.default) for each in left_out)
        types = (*map(numba.typeof, args), *omitted)
        start = monotonic()
        with notice(COMPILING, waited=Kernel.seconds_compiling):
            try:
                dispatcher.compile(types)
            except (EOFError, pickle.UnpicklingError):  # a damaged cache file
                dispatcher.recompile()
                dispatcher.compile(types)
        Kernel.seconds_compiling += monotonic() - start
        self.machine_code = dispatcher

    def _twin(self) -> FunctionType:
        """Copy the function under a name that changes with any code it may call.

        numba names its cache after the function, and watches only that one file.
        """
        function = self.py_func
        twin = FunctionType(function.__code__, function.__globals__)
        twin.__defaults__ = function.__defaults__
        file = Path(function.__code__.co_filename)
        folder = next((p for p in file.parents if p.name == "kernels"), file.parent)
        options = [
            (k, sorted(v) if isinstance(v, set) else v) for k, v in self.options.items()
        ]
        digest = hashlib.sha256(_sources(folder) + repr(options).encode())
        twin.__qualname__ += f"_{digest.hexdigest()[:8]}"
        return twin


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """numba makes so many objects that Python would keep stopping to look at them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@cache
def _sources(folder: Path) -> bytes:
    files = Path(__file__), *sorted(folder.rglob("*.py"))
    return b"".join(file.read_bytes() for file in files)

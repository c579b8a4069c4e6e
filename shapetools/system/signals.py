"""Lets a signal stop the process at any moment, and leave nothing behind.

Python's handlers wait for C++ to return, so they are installed only while there is something to
clean up. At all other times SIGTERM and SIGHUP end the process by themselves.
"""

import atexit
import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import Any, NoReturn, TypeVar

T = TypeVar("T", bound=Hashable)

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _State:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.cleanups: dict[Any, Callable[[Any], object]] = {}
        self.displaced: dict[int, Any] = {}
        self.deferred: list[int] | None = None
        self.install_cpp_handler: Callable[[], None] | None = None


_state = _State()


@contextmanager
def owning(make: Callable[[], T], cleanup: Callable[[T], object]) -> Iterator[T]:
    """Gives what `make` gives, and cleans it up however the block ends."""
    with stoppable(), ExitStack() as stack:
        with undisturbed():
            thing = own(make(), cleanup)
            stack.callback(clean_up, thing)
        yield thing


def own(thing: T, cleanup: Callable[[T], object]) -> T:
    """For what outlives a block. Make it and own it in one `undisturbed` step."""
    _state.cleanups[thing] = cleanup
    return thing


def clean_up(thing: Hashable) -> None:
    with undisturbed():
        if cleanup := _state.cleanups.pop(thing, None):
            cleanup(thing)


@contextmanager
def stoppable() -> Iterator[None]:
    """In this block of the main thread, a stop first cleans up what any thread owns."""
    if _state.displaced or not _is_main_thread():
        yield
        return
    try:
        for number in _STOPS:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                _displace(number, _on_stop)
        # A closed pipe then raises, which cleans up too.
        if signal.getsignal(signal.SIGPIPE) == signal.SIG_DFL:
            _displace(signal.SIGPIPE, signal.SIG_IGN)
        yield
    finally:
        _restore_handlers()
        if _state.install_cpp_handler:
            _state.install_cpp_handler()


@contextmanager
def undisturbed() -> Iterator[None]:
    """A stop waits for the end of this block."""
    defers = _is_main_thread() and _state.deferred is None
    with stoppable(), _state.lock:
        if defers:
            _state.deferred = []
        try:
            yield
        finally:
            if defers:
                numbers, _state.deferred = _state.deferred, None
                for number in numbers or ():
                    _on_stop(number, None)


@contextmanager
def interruptible_cpp() -> Iterator[None]:
    """For a command: Ctrl-C does not wait for C++ to return, but exits with status 130."""
    from shapetools.bridge import native  # `doctor` runs programs without the bridge.

    _state.install_cpp_handler = native.exit_on_interrupt_outside_python
    native.exit_on_interrupt_outside_python()
    try:
        yield
    finally:
        _state.install_cpp_handler = None
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))


def die_of(number: int) -> NoReturn:
    """So that the parent sees which signal it was."""
    with _state.lock:  # No other thread starts anything more.
        _clean_up_all()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # The first process of a container survives that.


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _displace(number: int, handler: Any) -> None:
    _state.displaced[number] = signal.getsignal(number)
    signal.signal(number, handler)


def _restore_handlers() -> None:
    # SIGINT comes last, as it may raise at once.
    for number in reversed(list(_state.displaced)):
        signal.signal(number, _state.displaced[number])
        del _state.displaced[number]


def _on_stop(number: int, frame: FrameType | None) -> None:
    if _state.deferred is not None:
        _state.deferred.append(number)
    elif callable(handler := _state.displaced.get(number)):
        handler(number, frame)
    else:
        _state.deferred = []
        die_of(number)


def _clean_up_all() -> None:
    while _state.cleanups:
        thing, cleanup = _state.cleanups.popitem()
        with suppress(OSError):
            cleanup(thing)


def _start_afresh() -> None:
    """A fork owns nothing of its parent's."""
    global _state
    _restore_handlers()
    _state = _State()


os.register_at_fork(after_in_child=_start_afresh)
atexit.register(_clean_up_all)  # Ctrl-C may strike just before a cleanup.

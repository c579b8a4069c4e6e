"""Runs stock MLIR on a reproducer."""

import signal

import shapetools
from shapetools.system.fork import Crash, in_a_fork

CPU_SECONDS = 2


def after_stock(module, passes):
    """What the passes make of it, or None if they abort, hang or give invalid IR."""

    def run():
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        shapetools.run_pipeline(module, passes)
        return str(module)

    try:
        return in_a_fork(run)
    except (Crash, shapetools.PassError):
        return None

import threading

import pytest
from tblib import pickling_support

from shapetools import ParseError
from shapetools.system.fork import in_a_fork


def test_an_error_comes_back_although_its_context_cannot_be_pickled():
    def fails():
        pickling_support.install()  # As importing Dask does.
        try:
            raise ValueError(threading.Lock())
        except ValueError:
            raise ParseError("the real cause") from None

    with pytest.raises(ParseError, match="the real cause"):
        in_a_fork(fails)


def test_a_bug_in_a_fork_is_not_reported_as_the_users_mistake():
    with pytest.raises(RuntimeError, match=r"(?s)in a fork.*ZeroDivisionError"):
        in_a_fork(lambda: 1 / 0)

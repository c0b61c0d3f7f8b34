"""An event loop whose clock jumps to the next timer, so that minutes pass in no time."""

import asyncio
import functools
import selectors


class _Clock(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task is waiting, and no timer is set"
        self.now += timeout
        return super().select(0)


class _VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _Clock()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now


def run_in_virtual_time(coroutine):
    with asyncio.Runner(loop_factory=_VirtualLoop) as runner:
        return runner.run(coroutine)


def in_virtual_time(test):
    """Decorates an async test."""

    @functools.wraps(test)
    def run(*arguments, **options):
        return run_in_virtual_time(test(*arguments, **options))

    return run

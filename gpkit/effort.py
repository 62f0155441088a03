"""A progress line for long computations, and a single thread for short ones."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any


@contextmanager
def progress(label: str, size: int, total: int | None = None) -> Iterator[Callable[[], object]]:
    """Yields a function to call after each step. A line appears only once two seconds have passed."""
    if size < 300:  # one optimisation on so few points is over sooner
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, delay=2, leave=False, unit=" steps") as line:
        yield line.update


def threads_for(n: int) -> AbstractContextManager[object]:
    """One thread for small matrices: waking a second costs more than it saves."""
    return _thread_pools().limit(limits=1, user_api="blas") if n < 2500 else nullcontext()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()

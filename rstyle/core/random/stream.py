"""The one stream of uniform numbers that every generator and model draws from.

R's default generator is the Mersenne Twister, which NumPy also has. Only the seeding and the step
from 32 bits to a double are R's own.
"""

import secrets
import threading

import numpy as np

from ..arithmetic import Floats
from ..checks import check_count
from ..public import public

_LARGEST_SEED = 2**31 - 1
_WORDS = 624
_WARM_UP = 51
# Seeding runs x -> 69069 x + 1 (mod 2^32). These give all of its steps at once.
_MULTIPLIERS = np.cumprod(np.full(_WARM_UP + _WORDS, 69069, dtype=np.uint32), dtype=np.uint32)
_INCREMENTS = np.cumsum(np.r_[np.uint32(1), _MULTIPLIERS[:-1]], dtype=np.uint32)
_INSTEAD_OF_ZERO = 0.5 * 2.328306437080797e-10


class Stream:
    """Uniform numbers on (0, 1), with a look-ahead for methods that use a varying number."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._twister = np.random.MT19937()
        self.seed(secrets.randbelow(_LARGEST_SEED))

    def seed(self, seed: int) -> None:
        """Start the stream as R's ``set.seed`` does."""
        key = (_MULTIPLIERS * np.uint32(seed % 2**32) + _INCREMENTS)[_WARM_UP:].tolist()
        with self.lock:
            self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": _WORDS}}
            self._ahead: Floats = np.empty(0)

    def peek(self, count: int) -> Floats:
        """The next `count` numbers, left in the stream. Hold `lock` until they are skipped."""
        short = count - len(self._ahead)
        if short > 0:
            words = self._twister.random_raw(max(short, _WORDS)).view(np.int64)
            fresh = np.multiply(words, 2.0**-32, dtype=np.float64)
            np.maximum(fresh, _INSTEAD_OF_ZERO, out=fresh)
            self._ahead = np.concatenate([self._ahead, fresh]) if len(self._ahead) else fresh
        return self._ahead[:count]

    def skip(self, count: int) -> None:
        """Drop `count` numbers that `peek` has shown."""
        self._ahead = self._ahead[count:] if count < len(self._ahead) else np.empty(0)

    def take(self, count: int) -> Floats:
        """The next `count` numbers: C's ``unif_rand`` in R, `count` times."""
        with self.lock:
            numbers = self.peek(count)
            self.skip(count)
        return numbers


STREAM = Stream()


@public
def set_seed(seed: int) -> None:
    """Start the random stream where R's ``set.seed`` starts it.

    >>> set_seed(1)
    >>> rprint(runif(2))
    [1] 0.2655087 0.3721239
    """
    STREAM.seed(check_count("seed", seed, at_least=-_LARGEST_SEED, at_most=_LARGEST_SEED))

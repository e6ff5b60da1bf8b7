"""log(1 + exp(x)), where every algorithm in the package spends most of its time.

Python calls NumPy. Compiled code gets the same function as plain arithmetic,
which a processor can do for several trials in one instruction; a call to the
system's exp or log would make it take them one by one.
"""

from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from bayescourse._compile import compile_as

# 2 atanh(s) / s as a polynomial in s², for s up to 1/3.
_ATANH = tuple(
    Chebyshev.interpolate(lambda u: 2 * np.arctanh(u**0.5) / u**0.5, 9, [0, 1 / 9])
    .convert(kind=Polynomial)
    .coef[::-1]
)


def softplus(x: Any) -> Any:
    """Return log(1 + exp(x)), arranged so that exp cannot overflow."""
    return (x + abs(x)) / 2 + np.log1p(np.exp(-abs(x)))


def softplus_by_arithmetic(x: float) -> float:
    """Return log(1 + exp(x)) to 13 digits or to 1e-17, whichever is looser."""
    # exp(-t) is the ratio of two polynomials (Padé), and exp(-|x|) its 16th power.
    t = min(abs(x), 40.0) / 16
    even = 1 + t * t * (5 / 44 + t * t * (1 / 792 + t * t * (1 / 665280)))
    odd = t * (1 / 2 + t * t * (1 / 66 + t * t * (1 / 15840)))
    above, below = even - odd, even + odd
    for _ in range(4):
        above, below = above * above, below * below
    # log(1 + y) = 2 atanh(s), with s = y / (2 + y) and y = above / below.
    s = above / (2 * below + above)
    s2 = s * s
    s4 = s2 * s2
    series = _ATANH[1] + s2 * _ATANH[0]
    for j in range(2, len(_ATANH), 2):  # two terms at a time halves the wait
        series = series * s4 + (_ATANH[j + 1] + s2 * _ATANH[j])
    return max(x, 0.0) + s * series


compile_as(softplus, softplus_by_arithmetic, forceinline=True, fastmath={"contract"})

"""exp, expm1, log and log1p as loops that vectorise on any processor, right to two units in the last place.

NumPy's are scalar loops without AVX-512. These have no branches, only choices between values already worked
out, and use no instruction that AVX2 or NEON lacks.
"""

from collections.abc import Callable
from functools import cache, wraps
from math import factorial
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from airtail.numerics import Array
from airtail.numerics.compiled import SETTINGS, compiled
from airtail.tuning import reuse_freed_memory

Function = Callable[[Any], Any]

_FEW = 128  # values, below which NumPy's cheaper call matters more than its slower loop
_INLINE: Any = SETTINGS | {"forceinline": True, "fastmath": {"contract"}}
_LOOP = types.void(types.Array(types.float64, 1, "C", readonly=True), types.float64[::1])

# The first part has 32 bits, so that its product with any exponent is exact.
_LN2_HIGH, _LN2_LOW = float.fromhex("0x1.62e42feep-1"), 1.9082149292705877e-10
_LOG2_E = 1 / np.log(2)
# Adding this rounds a number, and leaves it, plus twice the exponent's bias, in the low bits.
_ROUNDER = 1.5 * 2**52 + 2046
_ROOT_HALF_TO_ONE = np.float64(1).view(np.uint64) - np.sqrt(0.5).view(np.uint64)
_ONE, _FRACTION, _TWO_TO_52 = np.uint64(1), np.uint64(52), np.float64(2**52).view(np.uint64)
_EXP_SERIES = tuple((1 / factorial(n + 1), 1 / factorial(n)) for n in range(12, 0, -2))
_ATANH_SERIES = tuple((2 / (n + 2), 2 / n) for n in range(19, 0, -4))


def elementwise(formula: Function, for_few: Function | None = None) -> Function:
    """A formula of one number, compiled into a loop over an array. Other such formulae may call it."""
    for_few = for_few or formula

    @cache
    def compiled_loop() -> Callable[..., None]:
        def loop(values: Array, results: Array) -> None:
            for i in range(values.size):
                results[i] = apply(values[i])

        loop.__qualname__ = formula.__name__  # which names its file in the cache
        reuse_freed_memory(8)
        return compiled(loop, _LOOP)

    @wraps(formula)
    def apply(x: Any) -> Any:
        if getattr(x, "size", 1) < _FEW:
            return for_few(x)
        results = np.empty(x.shape)
        compiled_loop()(np.asarray(x, float).ravel(), results.ravel())
        return results

    overload(apply, jit_options=_INLINE, strict=False)(lambda x: formula)
    return apply


def _replacing(ufunc: np.ufunc) -> Callable[[Function], Function]:
    return lambda formula: elementwise(formula, ufunc)


@_replacing(np.exp)
def exp(x: Any) -> Any:
    exponent, rest = _exponent_and_rest(_held(x, -746.0, 710.0))
    half = exponent >> _ONE  # in two factors, since the result may be subnormal or infinite
    first = _power_of_two(half)
    return (first * rest + first) * _power_of_two(exponent - half)


@_replacing(np.expm1)
def expm1(x: Any) -> Any:
    exponent, rest = _exponent_and_rest(_held(x, -40.0, 710.0))
    half = _power_of_two(exponent - np.uint64(1024))
    result = 2 * (half * rest + (half - 0.5))
    return x if abs(x) < 1e-17 else result


@_replacing(np.log)
def log(x: Any) -> Any:
    factor, bias = (2.0**54, 1023.0 + 54) if x < 1e-300 else (1.0, 1023.0)  # a subnormal has no exponent
    bits = _bits(x * factor)
    exponent = (bits + _ROOT_HALF_TO_ONE) >> _FRACTION
    near_one = _float(bits - ((exponent - np.uint64(1023)) << _FRACTION))
    return _where_defined(x, _log_of_parts(exponent, bias, near_one - 1))


@_replacing(np.log1p)
def log1p(x: Any) -> Any:
    exponent = (_bits(1 + x) + _ROOT_HALF_TO_ONE) >> _FRACTION
    scale = _power_of_two(np.uint64(2048) - exponent) / 4
    result = _where_defined(1 + x, _log_of_parts(exponent, 1023.0, x * scale + (scale - 1)))
    return x if x == 0 else result


@register_jitable(**_INLINE)
def _exponent_and_rest(x: Any) -> Any:
    """k + 2046 and q, where exp(x) = 2^k (1 + q). The bits above the exponent's mean nothing."""
    rounded = x * _LOG2_E + _ROUNDER
    k = rounded - _ROUNDER
    r = (x - k * _LN2_HIGH) - k * _LN2_LOW
    return _bits(rounded), r + r * r * polynomial(_EXP_SERIES, r)


@register_jitable(**_INLINE)
def _log_of_parts(exponent: Any, bias: Any, f: Any) -> Any:
    """log(2^(exponent - bias) (1 + f)), through log(1 + f) = 2 atanh(s)."""
    k = _float(exponent | _TWO_TO_52) - (2.0**52 + bias)
    s = f / (2 + f)
    return k * _LN2_HIGH + (f + (k * _LN2_LOW - s * (f - s * s * polynomial(_ATANH_SERIES, s * s))))


@register_jitable(**_INLINE)
def _where_defined(x: Any, logarithm: Any) -> Any:
    beyond = -np.inf if x == 0 else np.nan
    return (logarithm if x < np.inf else x) if x > 0 else beyond


@register_jitable(**_INLINE)
def polynomial(pairs: Any, x: Any) -> Any:
    """Two powers at a time, from the highest, so that fewer operations wait on each other."""
    total = pairs[0][0] * x + pairs[0][1]
    for odd, even in pairs[1:]:
        total = total * (x * x) + (odd * x + even)
    return total


@register_jitable(**_INLINE)
def _held(x: Any, low: Any, high: Any) -> Any:
    """Unlike min and max, this keeps a missing value."""
    x = low if x < low else x
    return high if x > high else x


@register_jitable(**_INLINE)
def _power_of_two(biased: Any) -> Any:
    return _float(biased << _FRACTION)


def _reinterpreting(source: types.Type, target: types.Type) -> Any:
    def code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return intrinsic(lambda _, value: (target(source), code))


_bits, _float = _reinterpreting(types.float64, types.uint64), _reinterpreting(types.uint64, types.float64)

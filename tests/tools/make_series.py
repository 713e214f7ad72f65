"""Print include/datawall/math/series.hpp: every coefficient of the exp and log kernels."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
import numpy as np
from scipy.optimize import linprog

mp.mp.dps = 50
Function = Callable[[mp.mpf], mp.mpf]


@dataclass(frozen=True)
class Series:
    """Approximate `exact` out to `radius`, until `weight` times the error is under `target` half-epsilons."""

    exact: Function
    weight: Function
    radius: mp.mpf
    signed: bool = True
    target: float = 0.75


@dataclass(frozen=True)
class Format:
    name: str
    digits: int
    table_bits: tuple[int, ...]

    def rounded(self, x: mp.mpf) -> mp.mpf:
        with mp.workprec(self.digits):
            return +x

    def literal(self, x: mp.mpf) -> str:
        return repr(float(x)) if self.name == "double" else f"{np.float32(float(x))!s}F"

    def array(self, name: str, values: list[mp.mpf]) -> str:
        numbers = ", ".join(self.literal(self.rounded(value)) for value in values)
        text = f"{self.name} {name}[{len(values)}] = {{{numbers}}};"
        return textwrap.fill(text, 120, initial_indent="  ", subsequent_indent="      ")


DOUBLE, FLOAT = Format("double", 53, (0, 4, 7)), Format("float", 24, (0, 4))


def minimax(kind: Format, series: Series, terms: int) -> tuple[list[mp.mpf], float]:
    """The coefficients with the least worst error, and that error.

    A linear program corrects the coefficients in turn, so each makes up for the rounding of those before it.
    """
    nodes = [mp.cos(mp.pi * (i + 0.5) / 200) for i in range(200)]
    if not series.signed:
        nodes = [(1 + node) / 2 for node in nodes]
    points = [series.radius * node for node in nodes]
    wanted, weights = [series.exact(x) for x in points], [series.weight(x) for x in points]
    top = max(map(abs, weights))
    basis = np.array([[float(w / top * t**k) for k in range(terms)] for t, w in zip(nodes, weights)])
    coefficients = [mp.mpf(0)] * terms

    def errors() -> list[mp.mpf]:
        return [w * (y - mp.polyval(coefficients[::-1], x)) for x, y, w in zip(points, wanted, weights)]

    def correct(first: int) -> None:
        error = errors()
        size = max(map(abs, error))
        scaled = np.array([float(e / size) for e in error])
        free, ones = basis[:, first:], np.ones((len(points), 1))
        step = linprog(
            [0] * (terms - first) + [1],
            A_ub=np.block([[free, -ones], [-free, -ones]]),
            b_ub=np.concatenate([scaled, -scaled]),
            bounds=(None, None),
        ).x
        assert step is not None, "the linear program has no solution"
        for k in range(first, terms):
            coefficients[k] += step[k - first] * size / top / series.radius**k

    for _ in range(3):
        correct(0)
    for k in range(terms):
        correct(k)
        coefficients[k] = kind.rounded(coefficients[k])
    return coefficients, float(max(map(abs, errors())) * 2**kind.digits)


def polynomial(kind: Format, name: str, series: Series) -> str:
    for terms in range(1, 14):
        coefficients, error = minimax(kind, series, terms)
        if error < series.target:
            return kind.array(name, coefficients) + f"  // error {error:.2f}"
    raise ValueError(f"no polynomial for {name} in {kind.name} reaches the target")


def log_by_quotient(kind: Format) -> list[str]:
    """A series in z = s^2, where s = (m - c)/(m + c) and c is the root of 2, rounded."""
    centre = kind.rounded(mp.sqrt(2))
    reach = max((centre - 1) / (centre + 1), (2 - centre) / (2 + centre))
    series = Series(lambda z: 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) / mp.ln2, mp.sqrt, reach**2, signed=False)
    return [polynomial(kind, "log2_series", series), kind.array("centre", [centre, mp.log(centre, 2)])]


def power_folds(kind: Format, radius: mp.mpf) -> str:
    """The lower terms that best stand in for r^n and r^(n + 1). Odd and even ones interleave."""
    terms = 9 if kind == DOUBLE else 5
    folds = [mp.mpf(0)] * terms
    for degree in (terms, terms + 1):
        chebyshev = np.polynomial.chebyshev.cheb2poly([0] * degree + [1])
        for k in range(terms):
            folds[k] -= chebyshev[k] / chebyshev[degree] * radius ** (degree - k)
    return kind.array("power_folds", folds)


def log_by_table(kind: Format, bits: int) -> list[str]:
    first_centre = 1 + mp.mpf(0.5) / 2**bits
    series = Series(lambda r: mp.log(1 + r, 2) / r, lambda r: r, 1 - 1 / first_centre)
    return [polynomial(kind, "log2_series", series)] + (
        [power_folds(kind, series.radius)] if bits == 4 else []
    )


def tables(kind: Format, bits: int) -> list[str]:
    half_step = mp.mpf(0.5) / 2**bits
    exp2 = Series(lambda f: (2**f - 1) / f, lambda f: f / 2**f, half_step, target=1.6)
    expm1 = Series(lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.expm1(r), half_step * mp.ln2)
    members = [polynomial(kind, "exp2_series", exp2), polynomial(kind, "expm1_series", expm1)]
    if bits == 0:
        return members + log_by_quotient(kind)
    return members + log_by_table(kind, bits)


def specialisation(kind: Format, bits: int) -> str:
    return f"template <>\nstruct Series<{kind.name}, {bits}> {{\n" + "\n".join(tables(kind, bits)) + "\n};\n"


HEAD = """// Generated by tests/tools/make_series.py.
#pragma once

#include "../core/config.hpp"

DATAWALL_BEGIN_DETAIL

/// Polynomials for an octave cut into n = 2^Bits steps. Errors are in half-epsilons.
///   exp2_series    (2^f - 1)/f, for |f| up to 1/2n
///   expm1_series   (e^r - 1 - r)/r^2, for |r| up to ln(2)/2n
///   log2_series    log2(1 + r)/r, for |r| up to 1/(2n + 1)
///   power_folds    what to add to each term of a series in that r, for each unit of the next term left out
///                  that is even or odd like it
/// With Bits = 0, `centre` is c and log2(c) for c near the root of 2, and log2_series is
/// log2((1 + s)/(1 - s))/s in powers of s^2.
template <class T, int Bits>
struct Series;

// clang-format off"""

if __name__ == "__main__":
    print(HEAD)
    for number_format in (DOUBLE, FLOAT):
        for table_bits in number_format.table_bits:
            print(specialisation(number_format, table_bits))
    print("// clang-format on\nDATAWALL_END_DETAIL")

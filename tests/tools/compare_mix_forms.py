"""Score ways of combining a mix's harm on measured mixes, for the table in docs/mixes.md.

Usage: compare_mix_forms.py RUNS_FOLDER. It fits the overfit law and the web text's worth under each form.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Array = NDArray[np.float64]

# E, A, B, alpha, P, delta, kappa, gamma and the worth, with counts in billions. A fit is pulled loosely to
# these, over these widths in logarithms.
CENTRE = np.array([1.9, 0.41, 1.2, 0.35, 0.003, 1, 1, 1, 0.25])
WIDTHS = np.array([0.5, 0.7, 0.7, 0.25, 2, 0.5, 0.3, 0.1, 2])
FORMS = ["no harm", "in full", "by effective tokens", "by tokens", "pooled"]


def predicted(form: str, constants: Array, runs: Array) -> Array:
    floor, of_size, of_data, alpha, penalty, delta, kappa, gamma, worth = constants
    params, unique, tokens, share = runs[:, :4].T
    scarce, web = share * tokens, worth * (1 - share) * tokens
    if form == "pooled":
        unique, seen = np.minimum(unique, scarce) + web, scarce + web
    else:
        seen = scarce
    harm = penalty * np.maximum(seen / unique - 1, 1e-12) ** delta * (params / unique**gamma) ** kappa
    weight = {"no harm": 0, "by effective tokens": scarce / (scarce + web), "by tokens": share}.get(form, 1)
    return np.asarray(floor + of_size * params**-alpha + of_data * (scarce + web) ** -alpha + weight * harm)


def fitted(form: str, runs: Array) -> Callable[[Array], Array]:
    def residuals(z: Array) -> Array:
        misses = np.log(predicted(form, CENTRE * np.exp(z * WIDTHS), runs) / runs[:, 4])
        return np.concatenate([misses / 0.01, z])

    starts = np.random.default_rng(0).normal(0, 0.8, (10, len(CENTRE)))
    best = min((least_squares(residuals, start) for start in starts), key=lambda fit: fit.cost)
    return lambda others: predicted(form, CENTRE * np.exp(best.x * WIDTHS), others)


def regret(law: Callable[[Array], Array], runs: Array) -> float:
    """The measured loss at the share that the law picks for the longest run, less the best measured."""
    longest = runs[runs[:, 2] == runs[:, 2].max()]
    return float(longest[law(longest).argmin(), 4] - longest[:, 4].min())


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("mix_*.csv")):
        runs = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 6)) / [1e9, 1e9, 1e9, 1, 1]
        runs = runs[runs[:, 3] > 0]
        small = runs[runs[:, 2] < 1]
        for form in FORMS:
            law = fitted(form, small)
            error = np.abs(law(small) - small[:, 4]).mean()
            print(
                f"{path.name}, {form}: error {error:.4f}, regret {regret(law, runs):.3f} held out "
                f"and {regret(fitted(form, runs), runs):.3f} if fitted on all"
            )

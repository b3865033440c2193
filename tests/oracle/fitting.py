"""Records SciPy's answers to the problems in tests/js/gradients/fitting.test.js.

The functions to minimise are from Moré, Garbow and Hillstrom (1981). The curves are those of NIST's
nonlinear regression problems, with NIST's far starts, on data that is made here.
"""

import gzip
import json
import warnings
from pathlib import Path

import numpy as np
from numpy import exp
from scipy import optimize

T = np.arange(1, 11)
FUNCTIONS = {
    "rosenbrock": (lambda p: optimize.rosen(p), [-1.2, 1], None),
    "long rosenbrock": (lambda p: optimize.rosen(p), [-1.2] * 30, None),
    "bounded rosenbrock": (lambda p: optimize.rosen(p), [-1.2, 1, 0, 2], [[-2, 0.5], [None, None], [0.2, None], [-1, 3]]),
    "powell badly scaled": (lambda p: (1e4 * p[0] * p[1] - 1) ** 2 + (exp(-p).sum() - 1.0001) ** 2, [0, 1], None),
    "brown badly scaled": (lambda p: (p[0] - 1e6) ** 2 + (p[1] - 2e-6) ** 2 + (p[0] * p[1] - 2) ** 2, [1, 1], None),
    "beale": (lambda p: (([1.5, 2.25, 2.625] - p[0] * (1 - p[1] ** T[:3])) ** 2).sum(), [1, 1], None),
    "jennrich and sampson": (lambda p: ((2 + 2 * T - exp(T * p[0]) - exp(T * p[1])) ** 2).sum(), [0.3, 0.4], None),
    "powell singular": (
        lambda p: (p[0] + 10 * p[1]) ** 2 + 5 * (p[2] - p[3]) ** 2 + (p[1] - 2 * p[2]) ** 4 + 10 * (p[0] - p[3]) ** 4,
        [3, -1, 0, 1],
        None,
    ),
}
# The model, the range of x, the true parameters, the start, the noise, and any options.
CURVES = {
    "misra": (lambda x, a, b: a * (1 - exp(-b * x)), (77, 760), [239, 5.5e-4], [500, 1e-4], 0.1, {}),
    "box bod": (lambda x, a, b: a * (1 - exp(-b * x)), (1, 10), [213.8, 0.547], [1, 1], 5, {}),
    "meyer": (lambda x, a, b, c: a * exp(b / (x + c)), (50, 125), [5.6e-3, 6181, 345], [2, 4e5, 25000], 2.6, {}),
    "kowalik": (
        lambda x, a, b, c, d: a * (x * x + b * x) / (x * x + c * x + d),
        (0.06, 4),
        [0.193, 0.191, 0.123, 0.136],
        [25, 39, 41.5, 39],
        1e-3,
        {},
    ),
    "eckerle": (lambda x, a, b, c: a / b * exp(-0.5 * ((x - c) / b) ** 2), (430, 470), [1.55, 4.09, 451.5], [1, 10, 500], 7e-3, {}),
    "ratkowsky": (lambda x, a, b, c, d: a / (1 + exp(b - c * x)) ** (1 / d), (1, 15), [700, 5.3, 0.76, 1.28], [100, 10, 1, 1], 10, {}),
    "bennett": (lambda x, a, b, c: a * (b + x) ** (-1 / c), (7.4, 12.3), [-2523, 46.7, 0.93], [-2000, 50, 0.8], 1e-4, {}),
    "weibull": (lambda x, a, b: exp(-((x / a) ** b)), (0, 9), [3, 0.7], [1, 0.5], 0.01, {}),
    "bounded decay": (lambda x, a, b, c: a * exp(-b * x) + c, (0, 4), [2.5, 1.3, 0.5], [1, 0.5, 0.2], 0.1, {"bounds": [0, [3, 1, 0.5]]}),
    "weighted decay": (
        lambda x, a, b, c: a * exp(-b * x) + c,
        (0, 4),
        [2.5, 1.3, 0.5],
        [1, 1, 1],
        0.1,
        {"sigma": np.linspace(0.1, 0.4, 24).tolist(), "absolute_sigma": True},
    ),
}


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    minima, fits = {}, {}
    for name, (f, start, bounds) in FUNCTIONS.items():
        options = {"ftol": 0, "gtol": 0, "maxfun": 10**5}
        found = optimize.minimize(f, start, method="L-BFGS-B", jac="cs", bounds=bounds, options=options)
        minima[name] = {"start": start, "bounds": bounds, "value": float(found.fun)}
    for name, (f, span, truth, start, noise, options) in CURVES.items():
        x = np.linspace(*span, 24)
        y = f(x, *truth) + noise * rng.standard_normal(len(x))
        # From the truth, so that the answer is the minimum whether or not SciPy reaches it from afar.
        near = start if "bounds" in options else truth
        exact = {"method": "trf", "jac": "3-point", "x_scale": "jac", "ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}
        parameters, covariance = optimize.curve_fit(f, x, y, near, max_nfev=10**4, **exact, **options)
        fits[name] = {"x": x, "y": y, "start": start, "parameters": parameters, "covariance": covariance} | options
    text = json.dumps({"minima": minima, "fits": fits}, default=lambda array: array.tolist())
    (Path(__file__).parent / "fitting.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()

"""Fits the polynomials of the elementwise kernels, and writes src/kernels/elementwise/coefficients.{h,c}.

    python scripts/fit-coefficients.py    (needs mpmath; run clang-format afterwards)

Each polynomial p minimises the largest |weight(x) * (p(x) - target(x))|, where the weight turns an
error of p into the relative error of the function that the kernel builds from it. Coefficients are
rounded one at a time, lowest first, and the rest are fitted again to make up for it.
tests/js/elementwise/accuracy.test.js measures what the kernels then achieve.

A fit needs mpmath, which the tests lack. So a run also leaves a digest of this file and of what it
wrote, white space aside, and tests/js/generated.test.js fails if any of them has changed since.
"""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Callable

import mpmath as mp
from mpmath import mpf

mp.mp.prec = 400
SCRIPT = Path(__file__)
FOLDER = SCRIPT.parent.parent / "src/kernels/elementwise"
SIGNIFICAND = {32: 24, 64: 53}
C_TYPE = {32: "float", 64: "double"}
GRID = 240


@dataclass
class Fit:
    name: str
    meaning: str
    counts: dict[int, int]  # coefficients, by precision
    interval: Callable[[int], tuple]
    target: Callable
    weight: Callable
    # A term keeps only the bits that reach this far below the result's last: zeros compress well.
    guard_bits: int = 6


def rounded(value: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +value


def odd_series(name: str, function: Callable, end: mpf, counts: dict[int, int]) -> Fit:
    return Fit(
        name,
        f"{name}(x) = x + x^3 p(x^2)",
        counts,
        lambda _: (0, end**2),
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
    )


def scaled_erfc(t: mpf) -> mpf:
    x = 4 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)


def log_series(z: mpf) -> mpf:
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z


HALF_LN2 = mp.log(2) / 2 + mpf("1e-4")
LOG_END = (3 - 2 * mp.sqrt(2)) ** 2 * mpf("1.0001")
FITS = [
    Fit("exp", "e^x = 1 + x p(x)", {32: 5, 64: 11}, lambda _: (-HALF_LN2, HALF_LN2),
        lambda x: mp.expm1(x) / x, lambda x: abs(x) / mp.exp(x)),
    Fit("expm1", "e^x - 1 = x + x^2 p(x)", {32: 5, 64: 11}, lambda _: (-HALF_LN2, HALF_LN2),
        lambda x: (mp.expm1(x) - x) / x**2, lambda x: abs(x * x / mp.expm1(x))),
    Fit("log", "2 atanh(s) = 2 s + s^3 p(s^2)", {32: 3, 64: 7}, lambda _: (0, LOG_END),
        log_series, lambda z: z / 2),
    Fit("log_tail", "2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 p(s^2)", {64: 7},
        lambda _: (0, LOG_END), lambda z: (log_series(z) - mpf(2) / 3) / z, lambda z: z * z / 2,
        guard_bits=16),
    odd_series("sin", mp.sin, mp.pi / 2 + mpf("1e-3"), {32: 4, 64: 8}),
    odd_series("tan", mp.tan, mp.pi / 4 + mpf("1e-3"), {64: 14}),
    odd_series("asin", mp.asin, mpf("0.5"), {64: 12}),
    odd_series("atan", mp.atan, mpf(1), {32: 8, 64: 20}),
    Fit("erf", "erfc(x) = e^(-x - x p(x))", {32: 9, 64: 24}, lambda bits: (0, 4 if bits == 32 else 6),
        lambda x: -mp.log(mp.erfc(x)) / x - 1, lambda x: x * mp.erfc(x) / mp.erf(x)),
    Fit("erfc", "erfc(x) = e^(-x^2) (1 + p((x - 4) / (x + 4))) / (1 + 2 x)", {64: 22},
        lambda _: (mpf(-7) / 9, mpf(47) / 63), lambda t: scaled_erfc(t) - 1,
        lambda t: 1 / scaled_erfc(t)),
]


def minimax(xs: list, targets: list, weights: list, powers: range) -> list:
    """The exchange algorithm on a grid, one point at a time."""
    size = len(powers) + 1
    reference = [round(i * (len(xs) - 1) / (size - 1)) for i in range(size)]
    # Dividing by the lowest power keeps the signs alternating across zero.
    goals = [target / x ** powers[0] for x, target in zip(xs, targets)]
    scales = [abs(weight * x ** powers[0]) for x, weight in zip(xs, weights)]
    for _ in range(200):
        rows = [
            [xs[i] ** k for k in range(size - 1)] + [(-1) ** turn / scales[i]]
            for turn, i in enumerate(reference)
        ]
        *terms, level = mp.lu_solve(rows, [goals[i] for i in reference])
        errors = [(g - mp.polyval(terms[::-1], x)) * s for x, g, s in zip(xs, goals, scales)]
        worst = max(range(len(xs)), key=lambda i: abs(errors[i]))
        if abs(errors[worst]) < abs(level) * 1.05:
            break
        reference = sorted([*reference, worst])
        twins = [(a, b) for a, b in zip(reference, reference[1:]) if errors[a] * errors[b] > 0]
        pair = twins[0] if twins else (reference[0], reference[-1])
        reference.remove(pair[0] if pair[1] == worst else pair[1])
    return terms


def solve(fit: Fit, bits: int) -> tuple[list, float]:
    """The coefficients, and the relative error that they leave in units of the last place."""
    low, high = fit.interval(bits)
    xs = [low + (high - low) * (1 - mp.cospi((i + mpf(0.5)) / GRID)) / 2 for i in range(GRID)]
    left = [fit.target(x) for x in xs]
    weights = [fit.weight(x) for x in xs]
    count = fit.counts[bits]
    terms: list = []
    for power in range(count):
        if power < 4:  # the rounding of higher ones no longer shows
            best = minimax(xs, left, weights, range(power, count))
        reach = max(abs(best[0] * x**power * weight) for x, weight in zip(xs, weights))
        needed = SIGNIFICAND[bits] + fit.guard_bits + int(mp.log(reach, 2))
        terms.append(rounded(best.pop(0), max(min(needed, SIGNIFICAND[bits]), 1)))
        left = [rest - terms[-1] * x**power for x, rest in zip(xs, left)]
    error = max(abs(rest * weight) for rest, weight in zip(left, weights))
    return terms, float(error * 2 ** SIGNIFICAND[bits])


def parts(value: mpf, widths: list[int]) -> list:
    """Positive terms of so many bits that add up to the value."""
    terms = []
    for width in widths:
        unit = mpf(2) ** (mp.floor(mp.log(value, 2)) + 1 - width)
        terms.append(mp.floor(value / unit) * unit)
        value -= terms[-1]
    return terms


def literal(value: mpf, bits: int) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}{'F' if bits == 32 else ''}"


def tables():
    """Yields a comment, and the C type, name and entries of each of its tables."""
    for fit in FITS:
        solved = {bits: solve(fit, bits) for bits in fit.counts}
        errors = " and ".join(f"{error:.2g}" for _, error in solved.values())
        yield f"{fit.meaning}, within {errors} ULP.", fit.name, {b: s[0] for b, s in solved.items()}
    for meaning, name, value, widths in (
        ("ln 2", "ln2_parts", mp.log(2), {32: [15, 24], 64: [32, 53]}),
        ("pi / 2", "half_pi_parts", mp.pi / 2, {32: [13, 13, 13, 24], 64: [30, 30, 30, 53]}),
    ):
        comment = f"{meaning} as a sum; all terms but the last are short."
        yield comment, name, {bits: parts(value, each) for bits, each in widths.items()}


def main() -> None:
    banner = "/* Written by scripts/fit-coefficients.py. Polynomials start at their constant term. */\n"
    header = [banner + "#pragma once\n\n#include <stdint.h>\n"]
    source = [banner + '#include "kernels/elementwise/coefficients.h"\n']

    def emit(declaration: str, entries: list[str]) -> None:
        header.append(f"extern const {declaration}[{len(entries)}];")
        source.append(f"const {declaration}[] = {{{', '.join(entries)}}};")

    for comment, name, by_bits in tables():
        header.append(f"/* {comment} */")
        for bits, terms in by_bits.items():
            emit(f"{C_TYPE[bits]} tl_{name}{bits}", [literal(term, bits) for term in terms])
    with mp.workprec(1400):
        words = [int(2 / mp.pi * 2 ** (32 * i)) % 2**32 for i in range(38)]
    header.append("/* 2 / pi, from its whole part of 0 on. */")
    emit("uint32_t tl_two_over_pi", [f"0x{word:08x}" for word in words])
    (FOLDER / "coefficients.h").write_text("\n".join(header) + "\n")
    (FOLDER / "coefficients.c").write_text("\n".join(source) + "\n")
    text = "".join([SCRIPT.read_text(), *header, *source])
    SCRIPT.with_suffix(".sha256").write_text(sha256("".join(text.split()).encode()).hexdigest() + "\n")


if __name__ == "__main__":
    main()

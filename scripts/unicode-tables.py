"""Writes modules/strings/unicode_tables.c from Python's copy of the Unicode Character Database.

    python3 scripts/unicode-tables.py && make format
"""

import hashlib
import itertools
import re
import unicodedata
from pathlib import Path
from typing import Callable

SCRIPT = Path(__file__)
TABLES = SCRIPT.parent.parent / "modules/strings/unicode_tables.c"
LETTERS = [chr(point) for point in range(0x110000)]
LONGEST_RUN = 2047


def case_runs(name: str, convert: Callable[[str], str]) -> str:
    runs: list[list[int]] = []  # first, shift, count, step
    for letter in LETTERS:
        other = convert(letter)
        if other == letter or len(other) > 1:
            continue
        point, shift = ord(letter), ord(other) - ord(letter)
        if runs and runs[-1][1] == shift:
            first, _, count, step = runs[-1]
            step = point - first if count == 1 else step
            if step <= 2 and point == first + count * step:
                runs[-1][2:] = count + 1, step
                continue
        runs.append([point, shift, 1, 1])
    longer = [(letter + convert(letter)).ljust(4, "\0") for letter in LETTERS if len(convert(letter)) > 1]
    rows = lambda items: ",".join("{" + ",".join(map(str, row)) + "}" for row in items)
    return f"""static const tl_case_run {name}_runs[] = {{{rows(runs)}}};
static const uint16_t {name}_expansions[][4] = {{{rows([map(ord, it) for it in longer])}}};
const tl_case_table tl_{name}_case = {{{name}_runs, {len(runs)}, {name}_expansions, {len(longer)}}};
"""


def category_runs() -> str:
    categories = list(map(unicodedata.category, LETTERS))
    names = sorted(set(categories))
    runs = []
    for name, group in itertools.groupby(categories):
        size = len(list(group))
        runs += [min(LONGEST_RUN, size - at) << 5 | names.index(name) for at in range(0, size, LONGEST_RUN)]
    return f"""const char tl_category_names[] = "{''.join(names)}";
const uint16_t tl_category_runs[] = {{{",".join(map(str, runs))}, 0}};
"""


TABLES.write_text(f"""/* Written by scripts/unicode-tables.py, from Unicode {unicodedata.unidata_version}. */
#include "strings/unicode_tables.h"

{case_runs("lower", str.lower)}
{case_runs("upper", str.upper)}
{category_runs()}""")
digest = hashlib.sha256(re.sub(r"\s", "", SCRIPT.read_text() + TABLES.read_text()).encode())
SCRIPT.with_suffix(".sha256").write_text(digest.hexdigest() + "\n")

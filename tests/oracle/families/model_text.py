"""The string ops of saved models."""

import itertools
from typing import Any, Iterator

import numpy as np
import tensorflow as tf
from sampling import Case, index, shape, values

SENTENCES = ["", " ", "The cat, the HAT!", "a1b22  c333\n", "École Straße ǅ İ ﬁ", "ΟΔΟΣ ΣΟΣ'Α Σ", "日本語 🌍 x", "\tab\nba\r\n", "aaa"]
BROKEN = [b"a\xffb", b"\xe2\x82", b"\xed\xa0\x80z", b"\xc0\xaf\x01", b"\xf4\x90\x80\x80"]
PATTERNS = r"""a a* a+? a{2} a{1,2} a{2,} (a|ab)(c|bcd)? (a*)* (a|)+ \b \B. ^ $ (?m)^ (?m)$ \A. .\z . (?s). .* .*? (?U).+
\d+ \D \w+ \W+ \s+ \S [a-c] [^a-c] []a] [a-] [\d\s] [^\W\d] [[:upper:]] [[:^alpha:]]+ [[:punct:]] \pL+ \p{Lu} \PL \p{^N}
[\p{P}\p{So}] (?i)the (?i:É)c (?i)[σ] (?i)t(?-i)he \x61 \x{1F30D} \141 \n \Qa1\E+ (?P<n>\w)(\w) (?:a|b|c)+ a| x{ a{,2} b{0}
(\w+)\s(\w+) [!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\'] ( ) [a a** *a \1 (?=a) (?<!a) [b-a] a{2,1} a{1001} \y [[:foo:]] \p{Xx}""".split()


def texts(items: Any) -> np.ndarray:
    return np.array([it.encode() if isinstance(it, str) else it for it in items], object)


def some(rng: np.random.Generator, *dims: int) -> np.ndarray:
    return texts(SENTENCES)[rng.integers(len(SENTENCES), size=dims)]


def patterns(rng: np.random.Generator) -> Iterator[Case]:
    for i, pattern in enumerate(["", *PATTERNS]):
        rewrite = r"\2-\1\\" if pattern.count("(") == 2 and "(?i" not in pattern else r"<\0>"
        attrs = {"pattern": pattern, "rewrite": rewrite}
        yield Case("StaticRegexReplace", [texts(SENTENCES)], attrs)
        yield Case("StaticRegexFullMatch", [texts(SENTENCES + ["a", "1", "É"])], {"pattern": pattern})
        if i % 3 == 0:
            yield Case("RegexReplace", [some(rng, 2, 2), pattern.encode(), b"_"], {"replace_global": False})
            yield Case("RegexFullMatch", [some(rng, 3), pattern.encode()])
    yield Case("StaticRegexReplace", [texts(BROKEN[:2])], {"pattern": ".", "rewrite": "_"})


def editing(rng: np.random.Generator) -> Iterator[Case]:
    for op, encoding in itertools.product(("StringLower", "StringUpper"), ("", "utf-8")):
        for text in SENTENCES + ["ÀÿĀıǄΐАяԱẞⅧⒶＡ𐐀"]:
            yield Case(op, [texts([text])], {"encoding": encoding})
        yield Case(op, [some(rng, 2)], {"encoding": "latin-1"})
    for _ in range(24):
        unit = {"unit": str(rng.choice(["BYTE", "UTF8_CHAR"]))}
        yield Case("StringStrip", [some(rng, *shape(rng, 0, 2))])
        yield Case("StringLength", [some(rng, *shape(rng, 0, 2))], unit)
        dims = [[], [3], [2, 3]][rng.integers(3)]
        words = texts(SENTENCES[2:])[rng.integers(7, size=[2, 3])]
        yield Case("Substr", [words, np.int32(rng.integers(-3, 4, dims)), np.int32(rng.integers(0, 9, dims))], unit)
    yield Case("Substr", [some(rng, 2), np.int64(99), np.int64(1)])
    yield Case("Substr", [texts(["abc"]), np.int64(1), np.int64(-1)])
    for dtype, little in itertools.product(["uint8", "int16", "int32", "int64", "float16", "float32", "float64"], (True, False)):
        raw = texts([values(rng, [3], dtype).astype(np.dtype(dtype).newbyteorder("<" if little else ">")).tobytes() for _ in range(2)])
        yield Case("DecodeRaw", [raw], {"out_type": dtype, "little_endian": little})
        yield Case("DecodeRaw", [texts(["abc", "abcd"])], {"out_type": dtype})


def splitting(rng: np.random.Generator) -> Iterator[Case]:
    for separator, most in itertools.product((b"", b" ", b"aa", b", "), (-1, 0, 1, 2, 9)):
        yield Case("StringSplitV2", [texts(SENTENCES + [" a b ", "a "]), separator], {"maxsplit": most})
    for op, errors in itertools.product(("UnicodeDecode", "UnicodeDecodeWithOffsets"), ("strict", "replace", "ignore")):
        attrs = {"input_encoding": "UTF-8", "errors": errors}
        for text in BROKEN:
            yield Case(op, [texts([text, "é"])], attrs | {"replacement_char": 63})
        yield Case(op, [some(rng, 2, 2)], attrs | {"Tsplits": "int64" if "Offsets" in op else "int32"})
        yield Case(op, [texts(SENTENCES)], attrs | {"replace_control_characters": errors != "strict"})
    for errors in ("strict", "replace", "ignore") * 7:
        splits = np.cumsum([0, *rng.integers(0, 4, rng.integers(1, 4))])
        points = rng.choice([0, 65, 0xE9, 0x7FF, 0x800, 0xFFFD, 0x10000, 0x1F30D, 0xD800, 0x110000, -1], splits[-1])
        yield Case("UnicodeEncode", [np.int32(points), index(rng, splits)], {"output_encoding": "UTF-8", "errors": errors})
    yield Case("UnicodeEncode", [np.int32([65]), np.int64([0, 2])], {"output_encoding": "UTF-8"})


def joining(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(24):
        separator = {"separator": str(rng.choice(["", "-", ", "]))}
        dims = shape(rng, 1, 3)
        yield Case("StringJoin", [values(rng, dims * int(rng.integers(2)), "string") for _ in range(rng.integers(1, 4))], separator)
        axes = rng.permutation(len(dims))[: rng.integers(1, len(dims) + 1)] - len(dims) * rng.integers(2)
        yield Case("ReduceJoin", [values(rng, dims, "string"), np.int32(axes)], separator | {"keep_dims": bool(rng.integers(2))})
        dims = rng.integers(1, 4, rng.integers(1, 4)).tolist()
        ids = rng.integers(3, size=dims[: rng.integers(1, len(dims) + 1)])
        yield Case("UnsortedSegmentJoin", [values(rng, dims, "string"), index(rng, ids), np.int32(4)], separator)
    yield Case("StringJoin", [some(rng, 2), some(rng, 3)])
    yield Case("UnsortedSegmentJoin", [some(rng, 2), np.int32([0, 2]), np.int32(2)])


def numerals(rng: np.random.Generator) -> Iterator[Case]:
    styles = [{}, {"width": 7}, {"width": 5, "fill": "0"}, {"precision": 2}, {"scientific": True}, {"shortest": True}]
    for dtype, style in itertools.product(["int8", "int32", "int64", "uint64", "float32", "float64", "bool"], styles):
        yield Case("AsString", [values(rng, [6], dtype, True)], style)
    for dtype in ("int32", "int64", "float32", "float64"):
        for text in ("12", " -7 ", "2147483648", "-9223372036854775808", "1.5e-3", "0.1", "inf", "-nan", "", "1 2", "x", ".5"):
            yield Case("StringToNumber", [texts([text, "0"])], {"out_type": dtype})
    for dtype in ("int64", "float32", "string", "bool") * 5:
        items = some(rng, *shape(rng, 0, 2)) if dtype == "string" else values(rng, shape(rng, 0, 3), dtype)
        attrs = {"template": "a {} b {}", "placeholder": "{}", "summarize": int(rng.choice([-1, 1, 3]))}
        yield Case("StringFormat", [items, np.int32(4)], attrs)
    yield Case("StringFormat", [np.int32(4)], {"template": "%s %s"})


def hashes(rng: np.random.Generator) -> Iterator[Case]:
    for size in [*range(18), 31, 64, 300]:
        items = texts([rng.bytes(size), rng.bytes(size)])
        yield Case("StringToHashBucket", [items], {"num_buckets": 2**53 - 111})
        yield Case("StringToHashBucketStrong", [items], {"num_buckets": 2**53 - 111, "key": rng.integers(2**50, size=2).tolist()})
    yield Case("StringToHashBucketStrong", [some(rng, 2)], {"num_buckets": 3, "key": [1]})
    for _ in range(30):
        kind = str(rng.choice(["string", "int64"]))
        column = lambda dims: values(rng, dims, kind)
        places = [np.argwhere(rng.random([4, 3]) < 0.6) for _ in range(rng.integers(3))]
        sparse = [places, [column([len(it)]) for it in places], [np.int64([4, 3])] * len(places)]
        dense = [column([4, rng.integers(1, 3)]) for _ in range(rng.integers(not places, 3))]
        attrs = {"hashed_output": bool(rng.integers(2)), "num_buckets": int(rng.choice([0, 100])), "hash_key": 0xDECAFCAFFE}
        dtype = "int64" if attrs["hashed_output"] else "string"
        answers = tf.raw_ops.SparseCross(indices=sparse[0], values=list(map(tf.constant, sparse[1])), shapes=sparse[2],
                                         dense_inputs=list(map(tf.constant, dense)), out_type=dtype, internal_type=kind, **attrs)
        yield Case("SparseCross", [*itertools.chain(*sparse), *dense], attrs | {"N": len(places)}, expected=[it.numpy() for it in answers])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for family in (patterns, editing, splitting, joining, numerals, hashes):
        yield from family(rng)

"""Records TensorFlow's answers for programs of branches, loops and lists, in each of its styles.

    make control-flow-oracle

Some programs are drawn at random, and the rest are written out below.
"""

import base64
import gzip
import json
import random
from pathlib import Path

from record import encode  # Sets TensorFlow's environment, so it comes first.

import numpy as np  # isort: skip
import tensorflow as tf  # isort: skip
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

v1 = tf.compat.v1
raw = tf.raw_ops
FEEDS = [([0.5, -1.25], 0), ([-2.0, 0.75], 1), ([1.5, 3.0], 3), ([-0.25, -0.5], 4)]
ANY_LENGTH = tf.TensorShape([None])


def random_value(rng: random.Random, depth: int, values: list, n):
    """A float32 [2]. Functions may be traced twice, so each part draws from a seed of its own."""
    a, b = rng.choice(values), rng.choice(values)
    seeds = [rng.random() for _ in range(2)]

    def part(which: int, *more):
        return random_value(random.Random(seeds[which]), depth - 1, [*values[-2:], *more], n)

    def condition():
        return rng.choice([lambda: a[0] > b[1], lambda: n > 1, lambda: tf.constant(seeds[0] > 0.5)])()

    def swapping_loop():
        step = lambda i, p, q: (i + 1, q, part(0, p, q) * 0.5)
        return tf.while_loop(lambda i, *_: i < n, step, (0, a, b))[rng.randint(1, 2)]

    def filling_loop():
        step = lambda i, p, rows: (i + 1, p * 0.5, rows.write(i, part(0, p)))
        start = 0, a, tf.TensorArray(tf.float32, n + 1)
        return tf.reduce_mean(tf.while_loop(lambda i, *_: i <= n, step, start)[2].stack(), 0)

    def growing_loop():
        step = lambda i, p: (i + 1, tf.concat([p, part(0, tf.reshape(p[-2:], [2]))], 0))
        shapes = tf.TensorShape([]), ANY_LENGTH
        grown = tf.while_loop(lambda i, _: i < n, step, (0, a), shapes)[1]
        return tf.reduce_mean(tf.reshape(grown, [-1, 2]), 0)

    leaves = [lambda: a, lambda: a - b, lambda: tf.tanh(a) + 0.5, lambda: tf.constant([1.0, -2.0])]
    branch = lambda: tf.cond(condition(), lambda: part(0), lambda: part(1))
    inner = [branch, branch, swapping_loop, filling_loop, growing_loop, lambda: part(1, part(0))]
    return rng.choice(inner if depth else leaves)()


def random_program(seed: int):
    return lambda x, n: [random_value(random.Random(seed), 2 + seed % 2, [x, x * x], n)]


def branches_of_two_shapes(x, n):
    return [tf.cond(n > 1, lambda: tf.tile(x, [n]), lambda: x[:1]) + 1]


def untaken_branch_that_would_fail(x, n):
    return [tf.cond(n < 2, lambda: tf.gather(x, n), lambda: x[0])]


def checked_in_a_branch(x, n):
    def checked():
        with tf.control_dependencies([tf.Assert(n < 4, ["too many", n])]):
            return tf.identity(x)

    return [tf.cond(x[1] < 0, checked, lambda: -x)]


def growing_array(x, n):
    rows = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[2])
    step = lambda i, rows: (i + 1, rows.write(i, x * tf.cast(i, tf.float32)))
    rows = tf.while_loop(lambda i, _: i < n, step, (0, rows))[1]
    return [rows.stack(), rows.size()]


def ragged_array(x, n):
    rows = tf.TensorArray(tf.float32, 5, infer_shape=False)
    rows = tf.while_loop(lambda i, _: i < 5, lambda i, r: (i + 1, r.write(i, tf.tile(x, [i]))), (0, rows))[1]
    return [rows.read(n)]


def array_of_strings(x, n):
    words = tf.constant(["", "ant", "bee", "wasp", "fly"])
    return [tf.map_fn(lambda i: tf.gather(words, [i, 4 - i]), tf.range(n + 1), fn_output_signature=tf.string)]


def raw_switch(x, n):
    """Branches that are not nested, and a Merge of three."""
    low, high = raw.Switch(data=x, pred=n > 1)
    minus, plus = raw.Switch(data=x * 2, pred=x[0] > 0)
    return list(raw.Merge(inputs=[low + minus, low * plus, high]))


def fetch_behind_a_switch(x, n):
    return [raw.Switch(data=x, pred=n > 1)[1] + 1]


def raw_array(x, n):
    handle, flow = raw.TensorArrayV3(size=4, dtype=tf.float32, element_shape=[], clear_after_read=False)
    flow = raw.TensorArrayScatterV3(handle=handle, indices=[3, 1], value=x, flow_in=flow)
    flow = raw.TensorArrayWriteV3(handle=handle, index=n, value=7.0, flow_in=flow)
    return [raw.TensorArrayGatherV3(handle=handle, indices=[1, 0, 3], flow_in=flow, dtype=tf.float32)]


def stacked(handle, shape=-1):
    return raw.TensorListStack(input_handle=handle, element_shape=shape, element_dtype=tf.float32)


def lists_are_values(x, n):
    before = raw.TensorListFromTensor(tensor=tf.stack([x, -x, x * x, x + 1]), element_shape=[2])
    after = raw.TensorListSetItem(input_handle=before, index=n, item=x * 10)
    return [stacked(after), stacked(before), raw.TensorListLength(input_handle=after)]


def unset_items_are_zeros(x, n):
    empty = raw.TensorListReserve(element_shape=[-1], num_elements=n, element_dtype=tf.float32)
    some = raw.TensorListSetItem(input_handle=empty, index=0, item=x)
    item = raw.TensorListGetItem(input_handle=some, index=n - 1, element_shape=-1, element_dtype=tf.float32)
    return [item, stacked(some), stacked(empty, [3])]


def list_that_resizes(x, n):
    short = raw.TensorListReserve(element_shape=[2], num_elements=1, element_dtype=tf.float32)
    return [stacked(raw.TensorListSetItem(input_handle=short, index=n, item=x, resize_if_index_out_of_bounds=True))]


def items_of_two_shapes(x, n):
    rows = raw.TensorListFromTensor(tensor=tf.stack([x, x]), element_shape=[-1])
    return [stacked(raw.TensorListSetItem(input_handle=rows, index=1, item=tf.tile(x, [n])))]


def build(program, style: str):
    """The GraphDef, and the names of the results."""
    if style != "v1":
        specs = tf.TensorSpec([2], tf.float32, "x"), tf.TensorSpec([], tf.int32, "n")
        traced = tf.function(program, autograph=False).get_concrete_function(*specs)
        if style == "lowered":
            traced = convert_variables_to_constants_v2(traced)
        return traced.graph.as_graph_def(), [y.name for y in traced.outputs]
    v1.disable_control_flow_v2()
    with tf.Graph().as_default() as graph:
        results = program(v1.placeholder(tf.float32, [2], "x"), v1.placeholder(tf.int32, [], "n"))
    v1.enable_control_flow_v2()
    return graph.as_graph_def(), [y.name for y in results]


def record(name: str, program, style: str) -> dict:
    graph_def, fetches = build(program, style)
    graph_def.ClearField("debug_info")
    runs = []
    with v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph_def, name="")
        for x, n in FEEDS:
            try:
                outputs = [encode(y) for y in session.run(fetches, {"x:0": x, "n:0": n})]
            except tf.errors.OpError:
                outputs = None
            runs.append({"feeds": {"x": x, "n": n}, "outputs": outputs})
    graph = base64.b64encode(graph_def.SerializeToString(deterministic=True)).decode()
    return {"name": f"{name}, {style}", "graph": graph, "fetches": fetches, "runs": runs}


def main() -> None:
    styles = "v1", "functions", "lowered"
    in_all = branches_of_two_shapes, untaken_branch_that_would_fail, checked_in_a_branch
    in_all += growing_array, ragged_array, array_of_strings
    in_one = raw_switch, fetch_behind_a_switch, raw_array, lists_are_values, unset_items_are_zeros
    in_one += list_that_resizes, items_of_two_shapes
    programs = [(it.__name__, it, style) for it in in_all for style in styles]
    programs += [(it.__name__, it, "v1") for it in in_one]
    programs += [(f"random {seed}", random_program(seed), styles[seed % 3]) for seed in range(24)]
    text = json.dumps([record(*it) for it in programs], separators=(",", ":"))
    packed = gzip.compress(text.encode(), mtime=0)
    (Path(__file__).parent / "control-flow.json.gz").write_bytes(packed)
    print(f"{len(programs)} programs, {len(packed) // 1000} kB")


if __name__ == "__main__":
    main()

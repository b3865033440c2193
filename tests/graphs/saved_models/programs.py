"""Programs that use variables, tables and assets. Each function writes one case into a folder."""

import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from recording import floats, record, save_module, texts, v1


def text_file(name: str, contents: str) -> str:
    path = Path(tempfile.mkdtemp()) / name
    path.write_bytes(contents.encode())
    return str(path)


def variables(folder: Path) -> None:
    """Of several dtypes, read in nested calls, a branch and a loop. One is never read."""
    it = tf.Module()
    it.weights, it.unread = tf.Variable(floats(3, 3)), tf.Variable(floats(40))
    it.names, it.flags = tf.Variable(texts(["", "é", "long" * 40])), tf.Variable([True, False, True])
    it.rows, it.half = tf.Variable(np.arange(6).reshape(3, 2)), tf.Variable(floats(3).astype("float16"))
    layer = tf.function(lambda x, weights: tf.tanh(x @ weights))

    def serve(x, index):
        y = tf.cond(x[0, 0] > 0, lambda: layer(x, it.weights), lambda: x + tf.cast(it.half, "float32"))
        y = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, layer(y, it.weights)), (0, y))[1]
        return {"y": y, "names": tf.gather(it.names, index), "flags": it.flags.read_value(),
                "rows": it.rows.gather_nd(index[:, None]), "shape": tf.raw_ops.VariableShape(input=it.rows.handle)}

    save_module(folder, it, serve, {"x": floats(2, 3), "index": np.int32([2, 0, 1])})


def stateful(folder: Path) -> None:
    """Assignments in a call, in both branches, and in a loop within a branch."""
    it = tf.Module()
    it.total, it.count, it.rows = tf.Variable(floats(2)), tf.Variable(5), tf.Variable(floats(3, 2))
    it.history = tf.Variable([0.5], shape=[None])
    add = tf.function(lambda x: it.total.assign_add(x))

    def repeat(x):
        def body(i):
            it.count.assign_add(i)
            add(x)
            return [i + 1]

        return tf.while_loop(lambda i: i < 3, body, [0])[0]

    def serve(x):
        before = it.total.read_value()
        add(x * before)
        taken = tf.cond(x[0] > 0, lambda: repeat(x), lambda: it.count.assign_sub(1) * 0)
        it.rows.scatter_update(tf.IndexedSlices(x[None], [it.count % 3]))
        it.rows[0, 1:].assign(x[:1])
        it.history.assign(tf.concat([it.history, x], 0))
        tf.print("not shown", x, output_stream="file:///dev/null")
        return {"before": before, "after": it.total + 0, "count": it.count + taken, "rows": it.rows * 1,
                "mean": tf.reduce_mean(it.history)}

    save_module(folder, it, serve, [{"x": np.float32([sign, 0.25])} for sign in (0.5, -0.5, -0.25, 0.75)])


def tables(folder: Path) -> None:
    """From constants, from assets and from the checkpoint."""
    it, lookup = tf.Module(), tf.lookup
    line = lookup.TextFileIndex
    words = text_file("words.txt", "ant\r\nbee\nwasp")
    prices = text_file("prices.csv", "7,x,0.5\n-3,y,1e3\n")
    numbered = lookup.TextFileInitializer(words, tf.string, line.WHOLE_LINE, tf.int64, line.LINE_NUMBER)
    it.words = lookup.StaticVocabularyTable(numbered, 3)
    columns = lookup.TextFileInitializer(prices, tf.int64, 0, tf.float32, 2, delimiter=",")
    it.prices = lookup.StaticHashTable(columns, -1.0)
    it.names = lookup.StaticHashTable(lookup.KeyValueTensorInitializer([0, 1], ["a", "b"], tf.int64), "?")
    it.vectors = lookup.experimental.MutableHashTable(tf.string, tf.float32, [9.0, 8.0])
    it.vectors.insert(["bee", "fly"], floats(2, 2))
    it.note = tf.saved_model.Asset(text_file("a note.txt", "hello\n"))

    def serve(word, key):
        number = it.words.lookup(word)
        return {"number": number, "name": it.names.lookup(number), "price": it.prices.lookup(key),
                "vector": it.vectors.lookup(word), "size": it.words.size(), "note": tf.io.read_file(it.note)}

    feeds = {"word": texts([["wasp", "ant"], ["fly", "bee"], ["", "é"]]), "key": np.int64([-3, 0, 7])}
    save_module(folder, it, serve, feeds)


def shards(folder: Path) -> None:
    """A limit on the size of a shard cuts a variable into slices."""
    it = tf.Module()
    it.weights, it.bias = tf.Variable(floats(70, 6)), tf.Variable(floats(6))
    policy = tf.train.experimental.MaxShardSizePolicy(700)
    save_module(folder, it, lambda x: x @ it.weights + it.bias, {"x": floats(2, 70)},
                experimental_sharding_callback=policy)


def signatures(folder: Path) -> None:
    it = tf.Module()
    it.scale = tf.Variable(3.0)
    trace = lambda body: tf.function(body).get_concrete_function(tf.TensorSpec([None], name="x"))
    both = {"times": trace(lambda x: {"y": x * it.scale}), "over": trace(lambda x: [x / it.scale, -x] * 6)}
    tf.saved_model.save(it, str(folder / "model"), both)
    record(folder, {"x": floats(3)}, "over")


def save_v1(folder: Path, build, feeds: dict | list[dict]) -> None:
    """`build` gives the inputs and the outputs of a TensorFlow 1 program."""
    v1.disable_control_flow_v2()
    with v1.Session(graph=tf.Graph()) as session:
        inputs, outputs = build()
        session.run(v1.global_variables_initializer())
        main = tf.group(v1.tables_initializer(), v1.local_variables_initializer())
        v1.saved_model.simple_save(session, str(folder / "model"), inputs, outputs, main)
    v1.enable_control_flow_v2()
    record(folder, feeds)


def tensorflow_1(folder: Path) -> None:
    """References, a partitioned variable, a table from an asset, and an input that is no placeholder."""

    def build():
        word = tf.strings.lower(v1.placeholder(tf.string, [None]))
        line = tf.lookup.TextFileIndex
        file = text_file("vocabulary.txt", "a\nb\nc\nd\ne\n")
        numbered = tf.lookup.TextFileInitializer(file, tf.string, line.WHOLE_LINE, tf.int64, line.LINE_NUMBER)
        parts = v1.get_variable("rows", [5, 2], partitioner=v1.fixed_size_partitioner(2), use_resource=False,
                                initializer=v1.random_normal_initializer(seed=1))
        rows = v1.nn.embedding_lookup(parts, v1.lookup.StaticHashTable(numbered, 0).lookup(word))
        total = v1.Variable(floats(2), use_resource=False)
        calls = v1.Variable(tf.range(2) + 1, collections=[v1.GraphKeys.LOCAL_VARIABLES], use_resource=False)
        scale = v1.Variable(floats(2), use_resource=True)
        counted = tf.cond(rows[0, 0] > 0, lambda: v1.assign_add(calls, [1, 10]), lambda: tf.identity(calls))
        scaled = tf.cond(rows[0, 0] > 0, scale.read_value, lambda: -scale)
        power = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * scale), (0, rows))[1]
        summed = v1.assign_add(total, tf.reduce_sum(rows, 0))
        return {"word": word}, {"total": summed, "calls": counted, "scaled": scaled, "power": power}

    save_v1(folder, build, [{"word": texts([first, "e", "z"])} for first in "abcd"])


FIXTURES = [variables, stateful, tables, shards, signatures, tensorflow_1]


def text_processing(folder: Path) -> None:
    def serve(x):
        s = tf.strings
        words = s.split(s.strip(s.regex_replace(s.lower(x, "utf-8"), r"[^\w\s]|\d+", " ")))
        letters = s.unicode_decode(x, "UTF-8")
        return {"words": words.to_tensor("-"), "joined": s.reduce_join(words, -1, separator="+"),
                "pairs": s.ngrams(words, 2).to_tensor(), "length": s.length(x, unit="UTF8_CHAR"),
                "head": s.substr(x, 0, 3, unit="UTF8_CHAR"), "again": s.unicode_encode(letters[:, :4], "UTF-8"),
                "letters": s.unicode_split(x, "UTF-8").to_tensor(), "bytes": s.bytes_split(x).row_lengths(),
                "matches": s.regex_full_match(x, "[A-Z].*"), "upper": s.upper(x),
                "number": s.to_number(s.as_string(tf.cast(s.length(x), "float32") / 4)),
                "sparse": tf.sparse.to_dense(words.to_sparse()), "first": words[:, :1].to_tensor(),
                "picked": tf.gather(words, [2, 0]).to_tensor(), "raw": tf.io.decode_raw(s.substr(x[0], 0, 4), "int16"),
                "buckets": s.to_hash_bucket(x, 100), "formatted": s.join([x, x], "/")}

    save_module(folder, tf.Module(), serve, {"x": texts(["The 3 Écoles, in May!", "", "a  b\tc"])})


def sparse_features(folder: Path) -> None:
    it = tf.Module()
    it.rows = tf.Variable(floats(6, 3))

    def serve(x):
        ids = tf.sparse.from_dense(x)
        ragged = tf.RaggedTensor.from_tensor(x, padding=0)
        embed = lambda how: tf.nn.safe_embedding_lookup_sparse(it.rows, ids, combiner=how)
        weights = tf.cast(ids, "float32")
        return {how: embed(how) for how in ("sum", "mean", "sqrtn")} | {
            "weighted": tf.nn.embedding_lookup_sparse(it.rows, ids, weights, combiner="mean"),
            "product": tf.sparse.sparse_dense_matmul(weights, it.rows[:4]),
            "transposed": tf.sparse.to_dense(tf.sparse.transpose(ids)),
            "ragged": tf.reduce_mean(tf.gather(it.rows, ragged), 1),
            "joined": tf.concat([ragged, ragged], 1).to_tensor(),
            "masked": tf.ragged.boolean_mask(ragged, ragged > 1).to_tensor()}

    save_module(folder, it, serve, {"x": np.int64([[1, 5, 0, 0], [2, 0, 0, 0], [3, 3, 4, 1]])})


def control_flow(folder: Path) -> None:
    it = tf.Module()
    it.scale = tf.Variable(floats(3))

    def serve(x, which):
        branches = [lambda: x * it.scale, lambda: x + 1, lambda: -x]
        grown = tf.TensorArray(tf.float32, 0, dynamic_size=True).write(0, x).write(1, x * 2)
        scattered = tf.TensorArray(tf.float32, 2).scatter([1, 0], x)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, tf.sin(y) * it.scale), (0, x))[1]
        tape.gradient(y, x)
        return {"case": tf.switch_case(which, branches), "default": tf.switch_case(which + 5, branches),
                "mapped": tf.map_fn(lambda row: row * it.scale, x), "joined": grown.concat(),
                "gathered": scattered.gather([0, 0, 1]), "folded": tf.foldl(tf.add, x), "taped": y,
                "tensordot": tf.tensordot(x, it.scale, 1), "reversed": tf.reverse_sequence(x, [2, 3], 1, 0)}

    save_module(folder, it, serve, {"x": floats(2, 3), "which": np.int32(0)})


OTHERS = [text_processing, sparse_features, control_flow]

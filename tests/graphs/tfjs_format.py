"""Writes a GraphDef in the form of a TF.js graph model."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from google.protobuf.json_format import MessageToDict


class Quantised(NamedTuple):
    values: np.ndarray  # what a loader must arrive at
    levels: np.ndarray
    manifest: dict


def quantise(values: np.ndarray, dtype: str) -> Quantised:
    if dtype == "float16":
        levels = values.astype(dtype)
        return Quantised(levels.astype(np.float32), levels, {"dtype": dtype})
    least = float(values.min())
    scale = (float(values.max()) - least) / np.iinfo(dtype).max
    levels = np.round((values - least) / scale).astype(dtype)
    manifest = {"dtype": dtype, "min": least, "scale": scale}
    return Quantised((levels * scale + least).astype(np.float32), levels, manifest)


def fuse(graph_def, last: str, first: str, op: str, steps: list[str], arguments: list[str]) -> None:
    """Puts one fused op in the place of node `last`, with the inputs and attributes of `first`."""
    nodes = {node.name: node for node in graph_def.node}
    fused = nodes[last]
    fused.CopyFrom(nodes[first])
    fused.name, fused.op = last, op
    fused.input.extend(arguments)
    fused.attr["num_args"].i = len(arguments)
    fused.attr["fused_ops"].list.s.extend(step.encode() for step in steps)


def take_weight(node, stored: dict[str, Quantised]) -> tuple[dict, bytes]:
    """The manifest's entry and the bytes of a Const node, which loses its values."""
    tensor = node.attr["value"].tensor
    values = tf.make_ndarray(tensor)
    tensor.CopyFrom(type(tensor)(dtype=tensor.dtype, tensor_shape=tensor.tensor_shape))
    entry = {"name": node.name, "shape": list(values.shape)}
    if node.name in stored:
        _, levels, manifest = stored[node.name]
        return entry | {"dtype": "float32", "quantization": manifest}, levels.tobytes()
    if values.dtype == object:
        data = b"".join(len(string).to_bytes(4, "little") + string for string in values.ravel())
        return entry | {"dtype": "string"}, data
    values = values.astype(np.int32) if values.dtype == np.int64 else values
    return entry | {"dtype": values.dtype.name}, values.tobytes()


def prefix_constants(function) -> None:
    """All weights share one name space, so those of a function take its name."""
    prefix = f"{function.signature.name}/"
    constants = {node.name for node in function.node_def if node.op == "Const"}
    renamed = lambda name: prefix + name if name.split(":")[0] in constants else name
    for node in function.node_def:
        node.name = renamed(node.name)
        node.input[:] = map(renamed, list(node.input))


def write(folder: Path, graph_def, inputs: dict, outputs: dict, stored: dict, shard_bytes: int) -> None:
    nodes = list(graph_def.node)
    for function in graph_def.library.function:
        prefix_constants(function)
        nodes += function.node_def
    entries, pieces = zip(*(take_weight(node, stored) for node in nodes if node.op == "Const"))
    data = b"".join(pieces)
    starts = range(0, len(data), shard_bytes)
    paths = [f"group1-shard{i + 1}of{len(starts)}.bin" for i in range(len(starts))]
    for path, start in zip(paths, starts):
        (folder / path).write_bytes(data[start : start + shard_bytes])
    ports = lambda names: {key: {"name": name} for key, name in names.items()}
    model = {
        "format": "graph-model",
        "signature": {"inputs": ports(inputs), "outputs": ports(outputs)},
        "modelTopology": MessageToDict(graph_def),
        "weightsManifest": [{"paths": paths, "weights": entries}],
    }
    (folder / "model.json").write_text(json.dumps(model, separators=(",", ":")) + "\n")

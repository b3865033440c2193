"""exports.py FOLDER [ONLY]: conformance cases from PyTorch's two exporters, and from what ONNX
Runtime's optimiser and quantiser make of those. The weights are random, and the answers are ONNX
Runtime's."""
import json
import logging
import re
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import onnxruntime as ort
import torch
from onnxruntime import quantization

from networks import NETWORKS

warnings.simplefilter("ignore")
logging.disable(logging.WARNING)
ort.set_default_logger_severity(4)
ROOT = Path(sys.argv[1])
ONLY = re.compile(sys.argv[2] if len(sys.argv) > 2 else "")


def session_of(path, level=ort.GraphOptimizationLevel.ORT_DISABLE_ALL, saved=""):
    options = ort.SessionOptions()
    options.graph_optimization_level = level
    options.optimized_model_filepath = str(saved)
    options.intra_op_num_threads = 1
    return ort.InferenceSession(path, options)


def record(name, write, feeds, extra, quantised=False):
    """Gives the model's path, or None where the tool cannot make or run it."""
    folder = ROOT / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    path = folder / "model.onnx"
    try:
        write(path)
        session = session_of(path)
        feeds = {it.name: feeds[it.name] for it in session.get_inputs()}
        results = dict(zip([it.name for it in session.get_outputs()], session.run(None, feeds)))
    except Exception as error:
        print(f"skipped {name}: {str(error).strip().splitlines()[0][:150]}")
        shutil.rmtree(folder)
        return None
    case = {"graph": path.name, "inputs": {}, "outputs": {}, **extra}
    for kind, arrays in ("inputs", feeds), ("outputs", results):
        for i, (port, array) in enumerate(arrays.items()):
            case[kind][port] = f"{kind}{i}.npy"
            np.save(folder / case[kind][port], array)
    # One level's difference in an early layer spreads, so quantised models get a share of the signal.
    sizes = {port: float(np.abs(y.astype(float)).max(initial=0)) for port, y in results.items()}
    if quantised:
        case["rms"] = {port: size / 100 for port, size in sizes.items()}
    else:
        case.update(rtol=1e-4, atol={port: size * 2e-5 for port, size in sizes.items()})
    (folder / "case.json").write_text(json.dumps(case))
    return path


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, feeds):
        self.batches = iter([feeds])

    def get_next(self):
        return next(self.batches, None)


def derive(name, source, feeds, network):
    def optimise(model):
        return lambda path: session_of(model, ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED, path)

    record(f"{name}_optimised", optimise(source), feeds, {})
    if not network.quantises:
        return
    formats, types = quantization.QuantFormat, quantization.QuantType

    def static(form, activations, per_channel):
        return lambda path: quantization.quantize_static(
            source, path, Calibration(feeds), form, per_channel=per_channel, reduce_range=True,
            activation_type=activations)

    for suffix, write in {
        "qdq": static(formats.QDQ, types.QInt8, True),
        "qlinear": static(formats.QOperator, types.QUInt8, False),
        "dynamic": lambda path: quantization.quantize_dynamic(source, path, weight_type=types.QUInt8),
    }.items():
        made = record(f"{name}_{suffix}", write, feeds, {}, True)
        if made:
            record(f"{name}_{suffix}_optimised", optimise(made), feeds, {}, True)


def export(name, network):
    torch.manual_seed(0)
    module = network.make().eval()
    for part in module.modules():
        if getattr(part, "running_var", None) is not None:
            part.running_mean.normal_(0, 0.3)
            part.running_var.uniform_(0.5, 2)
    inputs = tuple(network.inputs())
    names = [f"x{i}" for i in range(len(inputs))]
    feeds = {port: x.numpy() for port, x in zip(names, inputs)}
    extra = {"stream": {"input": "x0", "axis": network.time}} if network.time is not None else {}
    for opset in network.opsets:
        def script(path):
            torch.onnx.export(module, inputs, path, input_names=names, opset_version=opset, dynamo=False,
                              dynamic_axes={port: network.dynamic for port in names})
        source = record(f"{name}_{opset}", script, feeds, extra)

    def dynamo(path):
        shapes = [{axis: torch.export.Dim.AUTO for axis in network.dynamic} for _ in inputs]
        torch.onnx.export(module, inputs, path, input_names=names, opset_version=network.dynamo_opset,
                          dynamo=True, dynamic_shapes=shapes, verbose=False)
    if network.dynamo_opset:
        record(f"{name}_dynamo", dynamo, feeds, extra)
    if source:
        derive(name, source, feeds, network)


for name, network in NETWORKS.items():
    if ONLY.search(name):
        export(name, network)

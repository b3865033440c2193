"""Records cases.json.gz: small models, with what ONNX Runtime gives for them."""
import base64
import gzip
import json
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper, parser

import models

ort.set_default_logger_severity(4)


def text_of(message):
    return base64.b64encode(message.SerializeToString()).decode()


def model_of(case, inputs, is_open, prefix=""):
    imports = f'"": {case.opset}, "com.microsoft": 1, "local": 1'
    model = parser.parse_model(
        f"<ir_version: 10, opset_import: [{imports}]> g () => () {{ {prefix} {case.nodes} }} {case.functions}")
    for name, x in inputs.items():
        shape = [f"{name}_{axis}" if is_open else size for axis, size in enumerate(x.shape)]
        model.graph.input.append(helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), shape))
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in case.constants.items())
    results = [name for node in model.graph.node for name in node.output if re.fullmatch(r"y\d?", name)]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in results)
    return model


def record(case):
    """Each case has up to three models: with known sizes, with open ones, and with an input x that
    comes with channels last, so that the reader holds it as a view."""
    known = model_of(case, case.inputs, False)
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    results = ort.InferenceSession(known.SerializeToString(), options).run(None, case.inputs)
    variants = {"known": known}
    if case.opens:
        variants["open"] = model_of(case, case.inputs, True)
    x = case.inputs.get("x")
    if x is not None and x.ndim > 2:
        inputs = {"last" if name == "x" else name: np.moveaxis(x, 1, -1) if name == "x" else value
                  for name, value in case.inputs.items()}
        order = [0, x.ndim - 1, *range(1, x.ndim - 1)]
        variants["view"] = model_of(case, inputs, False, f"x = Transpose<perm = {order}>(last)")
    tensors = lambda arrays: {name: text_of(numpy_helper.from_array(np.asarray(x))) for name, x in arrays}
    return {
        "name": case.name,
        "models": {name: text_of(model) for name, model in variants.items()},
        "inputs": tensors(case.inputs.items()),
        "outputs": tensors(zip([it.name for it in known.graph.output], results)),
        **case.notes,
    }


recorded = []
for case in models.CASES:
    try:
        recorded.append(record(case))
    except Exception as error:
        raise SystemExit(f"{case.name}: {error}")
Path(__file__).with_name("cases.json.gz").write_bytes(gzip.compress(json.dumps(recorded).encode(), mtime=0))
print(f"{len(recorded)} cases")

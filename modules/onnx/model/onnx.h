/* The reader of ONNX models. */
#pragma once

#include "models/model.h"
#include "onnx/translate/translate.h"

/* A tl_model_reader, given further tables of ops, ended by NULL, which come before the common ones.
 * With none, a model that needs them gives a graph that only names an op of the module onnxextras,
 * so that a host links that module and reads again. */
tl_graph *tl_onnx_read(const tl_model *model, const tl_onnx_op *const *extras);

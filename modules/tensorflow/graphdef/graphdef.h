/* TensorFlow's frozen GraphDef, in and out. */
#pragma once

#include "models/model.h"

tl_model_reader tl_graphdef_read;
/* Gives an owned uint8 vector. */
tl_code tl_graphdef_write(tl_graph *graph, tl_tensor **bytes);

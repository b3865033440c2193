/* TensorFlow's frozen GraphDef, in and out. */
#pragma once

#include "models/model.h"
#include "models/protobuf.h"
#include "tensorflow/import/importer.h"

tl_model_reader tl_graphdef_read;
/* Hands the importer a GraphDef that is a message within a file. */
tl_code tl_import_graphdef(tl_importer *importer, tl_source file, tl_span message);
/* Gives an owned uint8 vector. */
tl_code tl_graphdef_write(tl_graph *graph, tl_tensor **bytes);

/* TensorFlow's Case, which calls one of several functions, as calls behind Switch nodes. */
#pragma once

#include "tensorflow/graphdef/values.h"
#include "tensorflow/import/importer.h"

bool tl_is_case(const char *type);
/* Adds nodes under "NAME/...", and last one of that name with the results. */
tl_code tl_import_case(tl_reader *reader, tl_importer *importer, const char *name, tl_span node);

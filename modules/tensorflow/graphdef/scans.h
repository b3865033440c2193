/* TensorFlow has no Scan, so a file holds one as the call of its loop, a function that is named
 * tensorlet_scan and a number. The name of its step has _step added. */
#pragma once

#include "graphs/graph/control.h"
#include "tensorflow/graphdef/values.h"

#define TL_SCAN_AS_SAVED "StatefulPartitionedCall"

/* Whether a NodeDef of that op is a Scan. If so, `step` gets that attribute. */
bool tl_read_scan(tl_reader *reader, const char *type, tl_span node, tl_attr *step);

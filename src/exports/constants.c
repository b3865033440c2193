/* The numbers that JS shares with C. Nothing links this file: scripts/generate/interface.mjs
 * compiles it, and writes each value out under the same name. Offsets and sizes are in bytes. */
#include "exports/exports.h"
#include "ops/attrs.h"
#include "tensor/box.h"

#define SHARE(name, value) const int32_t js_##name = (int32_t)(value)

SHARE(MAX_RANK, TL_MAX_RANK);
SHARE(MAX_TYPES, TL_MAX_TYPES);
SHARE(FIRST_TYPE, TL_T);
SHARE(MIXED, TL_MIXED);
SHARE(LIST, TL_LIST);
SHARE(FIRST_TYPE_ATTR, TL_FIRST_TYPE_ATTR);
SHARE(LIST_ATTR, TL_LIST_ATTR);
SHARE(OP_IS_OURS, TL_OP_OURS);
SHARE(MOST_CONSTANTS, TL_JS_MOST_CONSTANTS);
SHARE(CONSTANT_CELLS, TL_JS_CONSTANT_CELLS);
SHARE(TAG_BITS, TL_JS_TAG_BITS);
SHARE(TAG_TRACED, TL_JS_TRACED);

SHARE(HANDLES_COUNT, offsetof(tl_handles, count));
SHARE(HANDLES_BYTES, offsetof(tl_handles, bytes));

SHARE(TENSOR_DIMS, offsetof(tl_tensor, dims));
SHARE(TENSOR_RANK, offsetof(tl_tensor, rank));
SHARE(TENSOR_SIZE, offsetof(tl_tensor, size));
SHARE(TENSOR_BASE, offsetof(tl_tensor, base));
SHARE(BOX_SIZE, offsetof(tl_box, size));
SHARE(BOX_PAYLOAD, offsetof(tl_box, payload));

SHARE(OP_NAME, offsetof(tl_op_def, name));
SHARE(OP_INPUTS, offsetof(tl_op_def, inputs));
SHARE(OP_OUTPUTS, offsetof(tl_op_def, outputs));
SHARE(OP_TYPES, offsetof(tl_op_def, types));
SHARE(OP_ATTRS, offsetof(tl_op_def, attrs));
SHARE(OP_LIST_ATTR, offsetof(tl_op_def, list_attr));
SHARE(OP_FLAGS, offsetof(tl_op_def, flags));
SHARE(ARGS_NAMES, offsetof(tl_args_def, names));
SHARE(ARGS_TYPES, offsetof(tl_args_def, args));
SHARE(TYPE_DEF_BYTES, sizeof(tl_type_def));
SHARE(TYPE_DEF_NAME, offsetof(tl_type_def, name));
SHARE(TYPE_DEF_ALLOWED, offsetof(tl_type_def, allowed));
SHARE(TYPE_DEF_FALLBACK, offsetof(tl_type_def, fallback));
SHARE(ATTR_DEF_BYTES, sizeof(tl_attr_def));
SHARE(ATTR_DEF_NAME, offsetof(tl_attr_def, name));
SHARE(ATTR_DEF_KIND, offsetof(tl_attr_def, kind));
SHARE(ATTR_DEF_OPTIONAL, offsetof(tl_attr_def, optional));
SHARE(ATTR_DEF_NUMBER, offsetof(tl_attr_def, number));
SHARE(ATTR_DEF_CHOICES, offsetof(tl_attr_def, choices));

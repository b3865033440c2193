/* The ops that freezing turns into others. They are in no table of ops, and their descriptors only
 * tell the importer which attributes to keep and how many arguments there are. */
#include <string.h>

#include "tensorflow/freeze/freezer.h"

typedef struct resource_op {
  tl_op_def def;
  const char *ordinary;
} resource_op;

#define SHARED_NAME {"shared_name", TL_ATTR_STRING, .optional = true}

static const tl_attr_def variable_attrs[] = {
    SHARED_NAME,
    {"dtype", TL_ATTR_TYPE},
    {"shape", TL_ATTR_SHAPE, .optional = true},
    {0},
};
static const tl_attr_def table_attrs[] = {
    SHARED_NAME,
    {"key_dtype", TL_ATTR_TYPE},
    {"value_dtype", TL_ATTR_TYPE},
    {0},
};
static const tl_attr_def text_attrs[] = {
    [TL_TEXT_KEY] = {"key_index", TL_ATTR_INT},
    [TL_TEXT_VALUE] = {"value_index", TL_ATTR_INT},
    [TL_TEXT_LINES] = {"vocab_size", TL_ATTR_INT, .optional = true, .number = -1},
    [TL_TEXT_DELIMITER] = {"delimiter", TL_ATTR_STRING, .optional = true},
    [TL_TEXT_OFFSET] = {"offset", TL_ATTR_INT, .optional = true},
    {0},
};
static const tl_attr_def gather_attrs[] = {{"batch_dims", TL_ATTR_INT, .optional = true}, {0}};
static const tl_attr_def shape_attrs[] = {
    {"out_type", TL_ATTR_TYPE, .optional = true, .number = TL_INT32},
    {0},
};

#define MASK(name) {name "_mask", TL_ATTR_INT, .optional = true}
static const tl_attr_def slice_attrs[] = {
    MASK("begin"), MASK("end"), MASK("ellipsis"), MASK("new_axis"), MASK("shrink_axis"), {0},
};

#define ARGUMENT(place, count) ((place) < (count) ? TL_MIXED : 0)
#define ARGUMENTS(n)                                                                               \
  {                                                                                                \
    "", { ARGUMENT(0, n), ARGUMENT(1, n), ARGUMENT(2, n), ARGUMENT(3, n), ARGUMENT(4, n) }         \
  }
#define OP(op_name, kind, num_inputs, num_outputs)                                                 \
  .def.name = (op_name), .def.variant = (kind), .def.inputs = ARGUMENTS(num_inputs),               \
  .def.outputs = ARGUMENTS(num_outputs)

static const resource_op resource_ops[] = {
    {OP("VarHandleOp", TL_MAKE_VARIABLE, 0, 1), .def.attrs = variable_attrs},
    {OP("VariableV2", TL_MAKE_REFERENCE, 0, 1), .def.attrs = variable_attrs},
    {OP("Variable", TL_MAKE_REFERENCE, 0, 1), .def.attrs = variable_attrs},
    {OP("RefIdentity", TL_PASS_HANDLE, 1, 1)},
    {OP("DisableCopyOnRead", TL_PASS_HANDLE, 1, 0)},

    {OP("ReadVariableOp", TL_READ, 1, 1), .ordinary = "Identity"},
    {OP("ResourceGatherNd", TL_READ, 2, 1), .ordinary = "GatherNd"},
    {OP("ResourceGather", TL_READ_ROWS, 2, 1), .def.attrs = gather_attrs, .ordinary = "GatherV2"},
    {OP("VariableShape", TL_READ_SHAPE, 1, 1), .def.attrs = shape_attrs, .ordinary = "Shape"},
    {OP("VarIsInitializedOp", TL_IS_INITIALIZED, 1, 1)},
    {OP("IsVariableInitialized", TL_IS_INITIALIZED, 1, 1)},

    {OP("AssignVariableOp", TL_UPDATE, 2, 0)},
    {OP("AssignAddVariableOp", TL_UPDATE, 2, 0), .ordinary = "AddV2"},
    {OP("AssignSubVariableOp", TL_UPDATE, 2, 0), .ordinary = "Sub"},
    {OP("ResourceScatterNdUpdate", TL_UPDATE, 3, 0), .ordinary = "TensorScatterUpdate"},
    {OP("ResourceScatterNdAdd", TL_UPDATE, 3, 0), .ordinary = "TensorScatterAdd"},
    {OP("ResourceScatterUpdate", TL_UPDATE_ROWS, 3, 0), .ordinary = "TensorScatterUpdate"},
    {OP("ResourceScatterAdd", TL_UPDATE_ROWS, 3, 0), .ordinary = "TensorScatterAdd"},
    {OP("ResourceStridedSliceAssign", TL_UPDATE, 5, 0), .def.attrs = slice_attrs,
     .ordinary = "TensorStridedSliceUpdate"},
    {OP("Assign", TL_UPDATE, 2, 1)},
    {OP("AssignAdd", TL_UPDATE, 2, 1), .ordinary = "AddV2"},
    {OP("AssignSub", TL_UPDATE, 2, 1), .ordinary = "Sub"},
    {OP("ScatterNdUpdate", TL_UPDATE, 3, 1), .ordinary = "TensorScatterUpdate"},
    {OP("ScatterNdAdd", TL_UPDATE, 3, 1), .ordinary = "TensorScatterAdd"},
    {OP("ScatterUpdate", TL_UPDATE_ROWS, 3, 1), .ordinary = "TensorScatterUpdate"},
    {OP("ScatterAdd", TL_UPDATE_ROWS, 3, 1), .ordinary = "TensorScatterAdd"},

    {OP("HashTable", TL_MAKE_TABLE, 0, 1), .def.attrs = table_attrs},
    {OP("HashTableV2", TL_MAKE_TABLE, 0, 1), .def.attrs = table_attrs},
    {OP("MutableHashTableV2", TL_MAKE_MUTABLE_TABLE, 0, 1), .def.attrs = table_attrs},
    {OP("MutableHashTableOfTensorsV2", TL_MAKE_MUTABLE_TABLE, 0, 1), .def.attrs = table_attrs},
    {OP("LookupTableFind", TL_TABLE_FIND, 3, 1)},
    {OP("LookupTableFindV2", TL_TABLE_FIND, 3, 1)},
    {OP("LookupTableSize", TL_TABLE_SIZE, 1, 1)},
    {OP("LookupTableSizeV2", TL_TABLE_SIZE, 1, 1)},
    {.def = {"LookupTableExportV2",
             ARGUMENTS(1),
             {"keys|values", {TL_MIXED, TL_MIXED}},
             .variant = TL_TABLE_EXPORT}},
    {OP("LookupTableImport", TL_TABLE_IMPORT, 3, 0)},
    {OP("LookupTableImportV2", TL_TABLE_IMPORT, 3, 0)},
    {OP("InitializeTable", TL_TABLE_IMPORT, 3, 0)},
    {OP("InitializeTableV2", TL_TABLE_IMPORT, 3, 0)},
    {OP("LookupTableInsertV2", TL_TABLE_INSERT, 3, 0)},
    {OP("InitializeTableFromTextFile", TL_TABLE_FROM_TEXT, 2, 0), .def.attrs = text_attrs},
    {OP("InitializeTableFromTextFileV2", TL_TABLE_FROM_TEXT, 2, 0), .def.attrs = text_attrs},

    {OP("ReadFile", TL_READ_FILE, 1, 1)},
    {OP("PrintV2", TL_PRINT, 1, 0)},
    {.def = {"Print", {"", {TL_MIXED, TL_MIXED | TL_LIST}}, ARGUMENTS(1), .variant = TL_PRINT}},
};

const tl_op_def tl_stored_op = {
    .name = "RestoreV2",
    .outputs = ARGUMENTS(1),
    .attrs = TL_ATTRS({"key", TL_ATTR_STRING}, {"slice", TL_ATTR_STRING}),
};

const tl_op_def *tl_find_resource_op(const char *name) {
  for (size_t i = 0; i < TL_COUNT_OF(resource_ops); i++) {
    if (strcmp(resource_ops[i].def.name, name) == 0) return &resource_ops[i].def;
  }
  return NULL;
}

const char *tl_resource_op_at(int index) {
  return (size_t)index < TL_COUNT_OF(resource_ops) ? resource_ops[index].def.name : NULL;
}

tl_resource_op_kind tl_resource_op_kind_of(const tl_node *node) {
  const tl_op_def *def = node->operation.def;
  bool ours = (uintptr_t)def - (uintptr_t)resource_ops < sizeof resource_ops;
  return ours ? (tl_resource_op_kind)def->variant : TL_NO_RESOURCE_OP;
}

const char *tl_ordinary_op_of(const tl_node *node) {
  return ((const resource_op *)node->operation.def)->ordinary;
}

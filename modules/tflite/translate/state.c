/* What outlasts a run: variables, the tensors in which recurrent ops keep their state, and tables.
 */
#include <string.h>

#include "graphs/graph/variables.h"
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "tflite/translate/operator.h"

static tl_lite_resource *resource_named(tl_lite *r, const char *name) {
  tl_lite_resource *resource = tl_symbol_table_find(&r->resources, name, NULL);
  if (resource) return resource;
  resource = tl_lite_alloc(r, 1, sizeof *resource);
  if (!resource) return NULL;
  resource->variable = -1;
  return tl_lite_got(
      r, tl_symbol_table_add(r->env, &r->arena, &r->resources, "variables", name, resource));
}

void tl_lite_var_handle(tl_lite *r, const tl_lite_operator *op) {
  enum { CONTAINER, SHARED_NAME };
  tl_phrase parts[2];
  for (int i = 0; i < 2; i++)
    parts[i] = tl_flat_phrase(&r->file, tl_flat_vector(&r->file, op->options, i, 1));
  char name[sizeof parts];
  tl_text text = tl_text_over(name, sizeof name);
  tl_text_format(&text, "%s/%s", *parts[CONTAINER].text ? parts[CONTAINER].text : "variables",
                 parts[SHARED_NAME].text);
  op->out[0]->resource = resource_named(r, name);
  tl_lite_give(op->out[0], tl_lite_index(r, 0));
}

/* Takes over the reference. */
static void start_variable(tl_lite *r, tl_lite_resource *resource, tl_tensor *initial) {
  if (!initial) return;
  tl_phrase name = tl_lite_unique_name(r->graph->library, resource->name);
  tl_lite_check(r, tl_graph_add_variable(r->graph, name.text, initial, &resource->variable));
  tl_tensor_release(r->env, initial);
}

/* The number of a variable. One that has no first value starts as zeros that are stored as `like`.
 */
static int variable_of(tl_lite *r, tl_lite_resource *resource, const tl_lite_tensor *like) {
  if (!resource || like->dtype == TL_VARIANT)
    tl_lite_refuse(r, "its variable is not known while loading");
  if (!resource || !tl_lite_ok(r)) return -1;
  if (resource->variable >= 0) return resource->variable;
  tl_tensor *zeros = tl_lite_new_tensor(r, like->dtype, like->rank, like->dims);
  if (zeros && zeros->size && zeros->dtype != TL_STRING) {
    double element[2];
    tl_cast(element, zeros->dtype, &like->zero_point, TL_INT32, 1);
    tl_fill(zeros->data, zeros->size, tl_width(zeros->dtype), element);
  }
  start_variable(r, resource, zeros);
  return resource->variable;
}

static tl_phrase access_name(const tl_lite *r, const tl_lite_resource *resource, const char *verb) {
  tl_phrase name;
  tl_text text = tl_text_over(name.text, sizeof name.text);
  tl_text_format(&text, "%s/%s", resource->name, verb);
  return tl_lite_unique_name(r->graph, name.text);
}

static tl_edge add_effect(tl_lite *r, tl_node *node) {
  if (tl_lite_got(r, node)) tl_lite_check(r, tl_graph_add_effect(r->graph, node));
  return (tl_edge){node};
}

static tl_edge read_variable(tl_lite *r, tl_lite_resource *resource, const tl_lite_tensor *like) {
  int variable = variable_of(r, resource, like);
  if (variable < 0 || !tl_lite_spend_items(r, 1)) return (tl_edge){0};
  if (r->initialises)
    return tl_lite_constant(
        r, tl_tensor_retain(tl_variable_initial(r->graph->library->variables[variable])));
  tl_edge edge =
      add_effect(r, tl_graph_add_read(r->graph, access_name(r, resource, "read").text, variable));
  if (!like->varying_axes) return edge;
  int64_t dims[TL_MAX_RANK];
  for (int axis = 0; axis < like->rank; axis++)
    dims[axis] = like->varying_axes >> axis & 1 ? -1 : like->dims[axis];
  return tl_lite_set(r, edge, "shape", (tl_attr){TL_ATTR_SHAPE, like->rank, .integers = dims});
}

static void assign_variable(tl_lite *r, tl_lite_resource *resource, const tl_lite_tensor *like,
                            tl_edge value) {
  if (r->initialises && resource) {
    if (resource->variable >= 0) tl_lite_refuse(r, "it gives a variable a second first value");
    start_variable(r, resource, tl_lite_evaluate(r, value));
    return;
  }
  int variable = variable_of(r, resource, like);
  if (variable >= 0 && tl_lite_spend_items(r, 1))
    add_effect(r, tl_graph_add_assignment(r->graph, access_name(r, resource, "assign").text,
                                          variable, value));
}

void tl_lite_read_variable(tl_lite *r, const tl_lite_operator *op) {
  tl_lite_give(op->out[0], read_variable(r, op->in[0]->resource, op->out[0]));
}

void tl_lite_assign_variable(tl_lite *r, const tl_lite_operator *op) {
  assign_variable(r, op->in[0]->resource, op->in[1], tl_lite_stored(r, op->in[1]));
}

tl_edge tl_lite_read_state(tl_lite *r, tl_lite_tensor *state) {
  if (!state->is_state) return tl_lite_stored(r, state);
  if (!state->resource) {
    /* Each use of a subgraph has the same state, and its place in the file tells it apart. */
    tl_phrase name;
    tl_text text = tl_text_over(name.text, sizeof name.text);
    tl_text_format(&text, "state_%d/%s", (int)state->table,
                   tl_flat_phrase(&r->file, state->name).text);
    state->resource = resource_named(r, name.text);
  }
  return read_variable(r, state->resource, state);
}

void tl_lite_write_state(tl_lite *r, tl_lite_tensor *state, tl_edge stored) {
  if (!state->is_state) return;
  assign_variable(r, state->resource, state, stored);
  if (tl_lite_ok(r)) state->edge = stored;
}

void tl_lite_table(tl_lite *r, const tl_lite_operator *op) {
  enum { TABLE_ID };
  tl_phrase name;
  tl_text text = tl_text_over(name.text, sizeof name.text);
  tl_text_format(&text, "table_%d", (int)tl_lite_int(r, op, TABLE_ID, 0));
  op->out[0]->resource = resource_named(r, name.text);
  tl_lite_give(op->out[0], tl_lite_index(r, 0));
}

/* As in the interpreter, only a table's first import counts. */
void tl_lite_table_import(tl_lite *r, const tl_lite_operator *op) {
  tl_lite_resource *table = op->in[0]->resource;
  if (!table) tl_lite_refuse(r, "its table is not known while loading");
  if (!table || table->keys) return;
  table->keys = tl_lite_evaluate(r, tl_lite_stored(r, op->in[1]));
  table->values = tl_lite_evaluate(r, tl_lite_stored(r, op->in[2]));
}

static const tl_lite_resource *filled_table(tl_lite *r, const tl_lite_operator *op) {
  const tl_lite_resource *table = op->in[0]->resource;
  if (table && table->values) return table;
  tl_lite_refuse(r, "its table is not known while loading");
  return NULL;
}

void tl_lite_table_find(tl_lite *r, const tl_lite_operator *op) {
  const tl_lite_resource *table = filled_table(r, op);
  if (!table) return;
  tl_edge keys = tl_lite_constant(r, tl_tensor_retain(table->keys));
  tl_edge values = tl_lite_constant(r, tl_tensor_retain(table->values));
  tl_edge fallback = tl_lite_as_scalar(r, tl_lite_stored(r, op->in[2]));
  tl_lite_give(op->out[0], TL_EMIT(r, "TableFind", tl_lite_stored(r, op->in[1]), fallback, keys,
                                   values, TL_EMIT(r, "HashIndex", keys)));
}

void tl_lite_table_size(tl_lite *r, const tl_lite_operator *op) {
  const tl_lite_resource *table = filled_table(r, op);
  if (table)
    tl_lite_give(op->out[0],
                 tl_lite_cast(r, TL_INDICES_OF(r, (int64_t)table->keys->size), TL_INT64));
}

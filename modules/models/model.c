#include "models/model.h"

#include <string.h>

#include "api/context.h"
#include "sequences/rewrites.h"

static void read_memory(const void *bytes, size_t offset, void *to, size_t count) {
  if (count) memcpy(to, (const char *)bytes + offset, count);
}

tl_source tl_source_in_memory(tl_bytes bytes) {
  return (tl_source){bytes.size, read_memory, bytes.data};
}

/* On any system: a backslash or a colon could lead elsewhere on Windows, or in a URL. */
static bool stays_in_folder(const char *path) {
  if (!*path || *path == '/') return false;
  for (const char *at = path; *at; at++) {
    bool starts_name = at == path || at[-1] == '/';
    bool goes_up = starts_name && at[0] == '.' && at[1] == '.' && (!at[2] || at[2] == '/');
    if (goes_up || *at == '\\' || *at == ':') return false;
  }
  return true;
}

tl_code tl_model_open(const tl_model *model, const char *path, tl_source *file) {
  if (!stays_in_folder(path)) {
    return tl_fail(model->env, TL_INVALID_ARGUMENT, "the file '%s' lies outside the model's folder",
                   path);
  }
  tl_code code = model->open ? model->open(model->state, path, file) : TL_NOT_FOUND;
  return code == TL_NOT_FOUND ? tl_fail(model->env, code, "the file '%s' is missing", path) : code;
}

tl_code tl_model_check_arrived(const tl_model *model) {
  if (!model->is_fetching || !*model->is_fetching) return TL_OK;
  return tl_fail(model->env, TL_NOT_FOUND, "the files beside the model have not been fetched");
}

static tl_code open_by_caller(void *state, const char *path, tl_source *file) {
  const tl_model_source *source = state;
  tl_bytes bytes;
  if (!source->open || !source->open(source->state, path, &bytes)) return TL_NOT_FOUND;
  *file = tl_source_in_memory(bytes);
  return TL_OK;
}

tl_graph *tl_run_reader(tl_model_reader *reader, const tl_model *model) {
  tl_graph *graph = reader(model);
  if (graph) graph->rewrites = &tl_sequence_rewrites;
  return graph;
}

tl_code tl_read_model(tl_context *context, const tl_model_source *source, tl_model_reader *reader,
                      tl_graph **graph) {
  tl_model model = {context->env, tl_source_in_memory(source->file), source->signature,
                    open_by_caller, (void *)source};
  tl_graph *read = tl_run_reader(reader, &model);
  if (!read) return context->env->code;
  *graph = read;
  return TL_OK;
}

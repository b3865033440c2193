/* A model's files, for JS, which serves them as if they lay end to end. */
#include "models/exports/exports.h"

typedef struct file {
  const char *path;
  size_t start;
  size_t size;
  bool is_there;
} file;

struct tl_js_files {
  tl_arena arena;
  const char *signature;
  bool is_fetching;
  tl_symbol_table table; /* of file: the model's own, the others, and then those to be fetched */
};

static void read_from_js(const void *state, size_t offset, void *to, size_t count) {
  if (count) tl_js_transfer(to, count, ((const file *)state)->start + offset);
}

static tl_source source_of(const file *it) { return (tl_source){it->size, read_from_js, it}; }

static file *add_file(tl_js_files *files, const char *path) {
  tl_env *env = tl_js.context->env;
  return tl_symbol_table_add(env, &files->arena, &files->table, "files", path,
                             tl_arena_alloc(env, &files->arena, sizeof(file)));
}

static tl_code open_file(void *state, const char *path, tl_source *source) {
  tl_js_files *files = state;
  const file *found = tl_symbol_table_find(&files->table, path, NULL);
  files->is_fetching |= !found;
  if (!found) found = add_file(files, path);
  TL_TRY_ALLOC(found);
  if (!found->is_there) return TL_NOT_FOUND;
  *source = source_of(found);
  return TL_OK;
}

int32_t tl_js_read_model(tl_js_files *files, tl_model_reader *reader) {
  tl_env *env = tl_js.context->env;
  tl_model model = {env,
                    source_of(files->table.items[0]),
                    files->signature,
                    open_file,
                    files,
                    &files->is_fetching};
  tl_graph *graph = tl_run_reader(reader, &model);
  return TL_JS_ADDRESS(graph ? TL_OK : env->code, &graph);
}

/* It borrows `signature`, which is empty for the default. */
TL_EXPORT("newFiles") int32_t tl_js_new_files(const char *signature) {
  tl_js_files *files = tl_alloc_zeroed(tl_js.context->env, sizeof *files);
  if (files && *signature) files->signature = signature;
  return TL_JS_ADDRESS(files ? TL_OK : TL_RESOURCE_EXHAUSTED, &files);
}

TL_EXPORT("deleteFiles") void tl_js_delete_files(tl_js_files *files) {
  tl_arena_free(tl_js.context->env, &files->arena);
  tl_free(tl_js.context->env, files);
}

/* The model's own file comes first, with an empty path. One that could not be fetched is not there.
 */
TL_EXPORT("addFile")
int32_t tl_js_add_file(tl_js_files *files, const char *path, size_t start, size_t size,
                       bool is_there) {
  file *added = add_file(files, path);
  if (!added) return -(int32_t)tl_js.context->env->code;
  *added = (file){added->path, start, size, is_there};
  return TL_OK;
}

/* 0 past the last. */
TL_EXPORT("filePath") const char *tl_js_file_path(const tl_js_files *files, int index) {
  return index < files->table.count ? ((const file *)files->table.items[index])->path : NULL;
}

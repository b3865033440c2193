/* What the reader of a format is given: a model's file, and a way to the files beside it. */
#pragma once

#include "graphs/graph/graph.h"
#include "models/source.h"

typedef struct tl_model {
  tl_env *env;
  tl_source file;
  const char *signature; /* NULL for the format's default */
  /* For tl_model_open. TL_NOT_FOUND needs no message. */
  tl_code (*open)(void *state, const char *path, tl_source *file);
  void *state;
  const bool *is_fetching; /* for tl_model_check_arrived; NULL if the host fetches nothing */
} tl_model;

/* Gives a sealed graph, which the caller owns; or NULL, with the error in the env. */
typedef tl_graph *tl_model_reader(const tl_model *model);

/* Opens a file of the model's folder, or of a folder within it, for as long as the reader runs.
 * After TL_NOT_FOUND a host that fetches files may read the model again, with all that were asked
 * for. So a reader should ask for every file that it knows of before it gives up. */
tl_code tl_model_open(const tl_model *model, const char *path, tl_source *file);

/* Fails if the host has yet to fetch a file that was asked for. A reader that could do without the
 * file goes on only once it is known to be missing. */
tl_code tl_model_check_arrived(const tl_model *model);

/* What the reader gives, with the rewrites that every loaded graph gets. */
tl_graph *tl_run_reader(tl_model_reader *reader, const tl_model *model);
/* The body of a format's function in tensorlet.h. */
tl_code tl_read_model(tl_context *context, const tl_model_source *source, tl_model_reader *reader,
                      tl_graph **graph);

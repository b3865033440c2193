/* What the exports of graphs share with those of streams and of formats. */
#pragma once

#include "exports/exports.h"
#include "graphs/graph/archive.h"

/* Copies between linear memory and the file or the archive that JS has open. Only a file has an
 * `offset`. */
__attribute__((import_module("env"), import_name("transfer"))) void
tl_js_transfer(void *bytes, size_t count, size_t offset);
/* The archive that JS has open. */
tl_archive tl_js_archive(void);

/* Reads a node and an output for each edge, and gives what follows them. */
const double *tl_js_read_edges(const tl_graph *graph, const double *cursor, int count,
                               tl_edge *edges);
/* Gives the dtype, and leaves the shape where `describedShape` finds it. */
tl_dtype tl_js_post_fact(const tl_fact *fact);

/* What the exports of the formats share. */
#pragma once

#include "graphs/exports/exports.h"
#include "models/model.h"

/* The files that JS has of one model, and those that its reader has missed. */
typedef struct tl_js_files tl_js_files;

/* Gives the graph's address / 8, or the negative of an error. */
int32_t tl_js_read_model(tl_js_files *files, tl_model_reader *reader);

/* Reads TensorFlow Lite models. */
#pragma once

#include "models/model.h"

tl_model_reader tl_tflite_read;
/* The names of the ops that it can run; NULL past the last. */
const char *tl_tflite_op_at(int index);

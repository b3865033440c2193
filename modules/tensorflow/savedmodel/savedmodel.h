/* TensorFlow's SavedModel: saved_model.pb, with its variables/ and assets/. */
#pragma once

#include "models/model.h"

/* The model's file is saved_model.pb. */
tl_model_reader tl_saved_model_read;

#include "tflite/file/reader.h"

bool tl_lite_ok(tl_lite *r) {
  if (r->file.damaged && (r->code == TL_OK || r->code == TL_UNIMPLEMENTED)) {
    r->code =
        tl_fail(r->env, TL_INVALID_ARGUMENT, "the TensorFlow Lite model %s",
                r->file.reads_left ? "is damaged or cut short: it refers to what it does not hold"
                                   : "refers to its own parts too often");
  }
  return r->code == TL_OK;
}

bool tl_lite_check(tl_lite *r, tl_code code) {
  if (r->code == TL_OK) r->code = code;
  return tl_lite_ok(r);
}

void *tl_lite_got(tl_lite *r, void *pointer) {
  if (!pointer) tl_lite_check(r, r->env->code);
  return pointer;
}

static void fail(tl_lite *r, tl_code code, const char *format, va_list arguments) {
  if (!tl_lite_ok(r)) return;
  tl_text text = tl_text_over(r->env->message, TL_MESSAGE_CAPACITY);
  if (code != TL_UNIMPLEMENTED) tl_text_add(&text, "the TensorFlow Lite model is invalid: ");
  tl_text_vformat(&text, format, arguments);
  r->code = r->env->code = code;
}

void tl_lite_reject(tl_lite *r, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail(r, TL_INVALID_ARGUMENT, format, arguments);
  va_end(arguments);
}

void tl_lite_refuse(tl_lite *r, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail(r, TL_UNIMPLEMENTED, format, arguments);
  va_end(arguments);
}

static bool exceed(tl_lite *r, const char *what) {
  return tl_lite_check(
      r, tl_fail(r->env, TL_INVALID_ARGUMENT,
                 "the TensorFlow Lite model has more %s than a file of its size may", what));
}

bool tl_lite_spend_items(tl_lite *r, uint64_t count) {
  if (!tl_lite_ok(r)) return false;
  r->items_left -= (int64_t)count;
  return r->items_left >= 0 || exceed(r, "tensors and operators");
}

bool tl_lite_spend_bytes(tl_lite *r, uint64_t count) {
  if (!tl_lite_ok(r)) return false;
  if (count > r->bytes_left) return exceed(r, "bytes of constants");
  r->bytes_left -= count;
  return true;
}

void *tl_lite_alloc(tl_lite *r, uint64_t count, size_t item_size) {
  if (!tl_lite_spend_bytes(r, count * item_size)) return NULL;
  return tl_lite_got(r, tl_arena_alloc(r->env, &r->arena, count * item_size));
}

tl_tensor *tl_lite_new_tensor(tl_lite *r, tl_dtype dtype, int rank, const tl_dim *dims) {
  size_t size;
  if (!tl_lite_ok(r) || !tl_lite_check(r, tl_count_elements(r->env, rank, dims, &size)) ||
      !tl_lite_spend_bytes(r, (uint64_t)size * tl_width(dtype))) {
    return NULL;
  }
  return tl_lite_got(r, tl_tensor_create(r->env, dtype, rank, dims));
}

/* Handles, buffers and views. */
#include "check.h"

static tl_handle counting(tl_context *context) {
  tl_handle tensor;
  CHECK_OK(tl_tensor_new(context, TL_INT32, 2, (int64_t[]){2, 3}, (int32_t[]){0, 1, 2, 3, 4, 5}, 6,
                         &tensor));
  return tensor;
}

static const void *data_of(tl_context *context, tl_handle handle) {
  tl_view view;
  CHECK_OK(tl_view_of(context, handle, TL_NO_DTYPE, &view));
  return view.data;
}

static void sharing_copies_nothing(tl_context *context) {
  tl_handle first = counting(context);
  tl_handle second;
  CHECK_OK(tl_share(context, first, &second));
  CHECK(data_of(context, first) == data_of(context, second));
  CHECK(tl_context_memory(context).handles == 2 && tl_context_memory(context).bytes == 24);
  CHECK_OK(tl_release(context, first));
  CHECK(((const int32_t *)data_of(context, second))[5] == 5);
  CHECK_OK(tl_release(context, second));
}

static void stale_and_foreign_handles_are_errors(tl_context *context) {
  tl_handle stale = counting(context);
  CHECK_OK(tl_release(context, stale));
  tl_handle reuser = counting(context);
  CHECK_FAILS(tl_release(context, stale), TL_FAILED_PRECONDITION, "released");
  CHECK_FAILS(tl_release(context, 0), TL_FAILED_PRECONDITION, "released");
  CHECK_FAILS(tl_release(context, ~(tl_handle)0), TL_FAILED_PRECONDITION, "released");
  tl_context *other = tl_context_new(0);
  CHECK_OK(tl_release(other, counting(other)));
  CHECK_FAILS(tl_release(context, counting(other)), TL_FAILED_PRECONDITION, "another context");
  tl_context_delete(other);
  CHECK_OK(tl_release(context, reuser));
}

static void bad_shapes_are_errors(tl_context *context) {
  tl_handle made;
  const int64_t huge[] = {1 << 20, 1 << 20, 1 << 20, 1 << 20, 1, 1, 1, 1, 1};
  CHECK_FAILS(tl_buffer_new(context, TL_UINT8, 4, huge, &made), TL_RESOURCE_EXHAUSTED, "too large");
  CHECK_FAILS(tl_buffer_new(context, TL_UINT8, 9, huge, &made), TL_INVALID_ARGUMENT, "rank 9");
  CHECK_FAILS(tl_buffer_new(context, TL_UINT8, 1, (int64_t[]){-1}, &made), TL_INVALID_ARGUMENT,
              "negative");
  CHECK_FAILS(tl_buffer_new(context, TL_VARIANT, 0, NULL, &made), TL_INVALID_ARGUMENT, "dtype");
  CHECK_FAILS(tl_tensor_new(context, TL_UINT8, 1, (int64_t[]){3}, "ab", 2, &made),
              TL_INVALID_ARGUMENT, "2 values");
}

static void the_memory_limit_holds(tl_context *unused) {
  tl_context *context = tl_context_new(1 << 20);
  tl_handle made;
  CHECK_FAILS(tl_buffer_new(context, TL_FLOAT32, 1, (int64_t[]){1 << 18}, &made),
              TL_RESOURCE_EXHAUSTED, "float32 [262144]");
  CHECK_OK(tl_buffer_new(context, TL_FLOAT32, 1, (int64_t[]){1 << 17}, &made));
  tl_context_delete(context);
}

static void buffers_go_by_index_prefix(tl_context *context) {
  tl_handle buffer;
  int16_t all[12] = {0};
  CHECK_OK(tl_buffer_new(context, TL_INT16, 3, (int64_t[]){2, 2, 3}, &buffer));
  CHECK_OK(tl_buffer_fill(context, buffer, 1, (int64_t[]){1}, &(int16_t){7}));
  CHECK_OK(tl_buffer_assign(context, buffer, 2, (int64_t[]){0, 1}, (int16_t[]){1, 2, 3}, 3));
  CHECK_OK(tl_buffer_fill(context, buffer, 3, (int64_t[]){1, 1, 2}, &(int16_t){-1}));
  CHECK_FAILS(tl_buffer_fill(context, buffer, 1, (int64_t[]){2}, all), TL_OUT_OF_RANGE, "[2,2,3]");
  CHECK_FAILS(tl_buffer_fill(context, buffer, 1, (int64_t[]){-1}, all), TL_OUT_OF_RANGE, "[-1]");
  CHECK_FAILS(tl_buffer_assign(context, buffer, 1, (int64_t[]){0}, all, 5), TL_INVALID_ARGUMENT,
              "block of 6");
  CHECK_FAILS(tl_get(context, buffer, 4, (int64_t[]){0, 0, 0, 0}, all, 1), TL_INVALID_ARGUMENT,
              "length 4");
  CHECK_OK(tl_get(context, buffer, 0, NULL, all, 12));
  CHECK(!memcmp(all, (int16_t[]){0, 0, 0, 1, 2, 3, 7, 7, 7, 7, 7, -1}, sizeof all));
  CHECK_OK(tl_release(context, buffer));
}

static void freezing_moves_and_thawing_copies_on_write(tl_context *context) {
  tl_handle tensor = counting(context);
  tl_handle buffer;
  tl_handle frozen;
  CHECK_FAILS(tl_buffer_fill(context, tensor, 0, NULL, &(int32_t){9}), TL_FAILED_PRECONDITION,
              "never changes");
  CHECK_OK(tl_tensor_thaw(context, tensor, &buffer));
  CHECK(data_of(context, buffer) == data_of(context, tensor));
  CHECK_OK(tl_buffer_fill(context, buffer, 0, NULL, &(int32_t){9}));
  const int32_t *written = data_of(context, buffer);
  CHECK(written[1] == 9 && ((const int32_t *)data_of(context, tensor))[1] == 1);
  CHECK_OK(tl_buffer_freeze(context, buffer, &frozen));
  CHECK(data_of(context, frozen) == written);
  CHECK_FAILS(tl_release(context, buffer), TL_FAILED_PRECONDITION, "released");
  CHECK_OK(tl_release(context, frozen));
  CHECK_OK(tl_release(context, tensor));
}

static void views_are_typed_values(tl_context *context) {
  tl_handle buffer;
  tl_view view;
  tl_mutable_view writable;
  CHECK_OK(tl_buffer_new(context, TL_FLOAT64, 1, (int64_t[]){3}, &buffer));
  CHECK_FAILS(tl_view_of(context, buffer, TL_FLOAT32, &view), TL_INVALID_ARGUMENT, "float64 [3]");
  CHECK_OK(tl_mutable_view_of(context, buffer, TL_FLOAT64, &writable));
  tl_mutable_view copy = writable;
  copy.float64[2] = 2.5;
  CHECK_OK(tl_view_of(context, buffer, TL_FLOAT64, &view));
  CHECK(view.rank == 1 && view.dims[0] == 3 && view.size == 3 && view.float64[2] == 2.5);
  CHECK_OK(tl_release(context, buffer));
}

static void strings_are_any_bytes(tl_context *context) {
  tl_handle buffer;
  tl_bytes strings[3];
  CHECK_OK(tl_buffer_new(context, TL_STRING, 1, (int64_t[]){3}, &buffer));
  CHECK_OK(tl_buffer_fill(context, buffer, 0, NULL, &(tl_bytes){"a\0b", 3}));
  CHECK_OK(tl_buffer_assign(context, buffer, 1, (int64_t[]){1}, &(tl_bytes){"", 0}, 1));
  CHECK_OK(tl_get(context, buffer, 0, NULL, strings, 3));
  CHECK(strings[1].size == 0 && strings[2].size == 3 && !memcmp(strings[2].data, "a\0b", 3));
  CHECK_OK(tl_buffer_assign(context, buffer, 0, NULL, strings, 3));
  CHECK_OK(tl_release(context, buffer));
}

static void strided_arrays_are_gathered(tl_context *context) {
  const int32_t source[] = {0, 1, 2, 3, 4, 5};
  const int64_t dims[] = {3, 2};
  const int64_t strides[] = {-1, 3};
  tl_handle tensor;
  CHECK_FAILS(tl_tensor_new_strided(context, TL_INT32, 2, dims, strides, 1, source, 6, &tensor),
              TL_OUT_OF_RANGE, "outside 6");
  CHECK_OK(tl_tensor_new_strided(context, TL_INT32, 2, dims, strides, 2, source, 6, &tensor));
  CHECK(!memcmp(data_of(context, tensor), (int32_t[]){2, 5, 1, 4, 0, 3}, sizeof source));
  CHECK_OK(tl_release(context, tensor));
}

RUN_TESTS(TEST(sharing_copies_nothing), TEST(stale_and_foreign_handles_are_errors),
          TEST(bad_shapes_are_errors), TEST(the_memory_limit_holds),
          TEST(buffers_go_by_index_prefix), TEST(freezing_moves_and_thawing_copies_on_write),
          TEST(views_are_typed_values), TEST(strings_are_any_bytes),
          TEST(strided_arrays_are_gathered))

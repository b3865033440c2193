/* The op builder on an eager context. */
#include "check.h"

static tl_handle ones_and_more(tl_context *context) {
  tl_handle tensor;
  CHECK_OK(tl_tensor_new(context, TL_FLOAT32, 6, (int64_t[]){1, 2, 1, 3, 1, 1},
                         (float[]){1, 2, 3, 4, 5, 6}, 6, &tensor));
  return tensor;
}

static void check_squeezed(tl_context *context, tl_op *op, const void *data, int rank,
                           const int64_t *dims) {
  tl_handle result;
  tl_view view;
  CHECK_OK(tl_op_execute(op, &result, &(int){1}));
  CHECK_OK(tl_view_of(context, result, TL_FLOAT32, &view));
  CHECK(view.rank == rank && !memcmp(view.dims, dims, (size_t)rank * sizeof *dims));
  CHECK(view.data == data);
  CHECK_OK(tl_release(context, result));
}

static void squeeze_shares_storage(tl_context *context) {
  tl_handle x = ones_and_more(context);
  tl_view view;
  tl_op *op;
  CHECK_OK(tl_view_of(context, x, TL_FLOAT32, &view));
  CHECK_OK(tl_op_new(context, &op));
  CHECK_OK(tl_op_reset(op, "Squeeze"));
  CHECK_OK(tl_op_add_input(op, x));
  check_squeezed(context, op, view.data, 2, (int64_t[]){2, 3});
  CHECK_OK(tl_op_set_attr(op, "squeeze_dims",
                          (tl_attr){TL_ATTR_INTS, 2, .integers = (int64_t[]){2, 4}}));
  check_squeezed(context, op, view.data, 4, (int64_t[]){1, 2, 3, 1});
  CHECK_OK(tl_op_set_attr(op, "squeeze_dims", (tl_attr){TL_ATTR_INTS}));
  check_squeezed(context, op, view.data, 2, (int64_t[]){2, 3});
  tl_op_delete(op);
  CHECK_OK(tl_release(context, x));
}

static void lists_go_in_and_come_out(tl_context *context) {
  enum { COUNT = 40 };
  tl_handle x = ones_and_more(context);
  tl_handle inputs[COUNT];
  tl_handle outputs[COUNT];
  tl_op *op;
  for (int i = 0; i < COUNT; i++) inputs[i] = x;
  CHECK_OK(tl_op_new(context, &op));
  CHECK_OK(tl_op_reset(op, "IdentityN"));
  CHECK_OK(tl_op_add_input_list(op, inputs, COUNT));
  CHECK_FAILS(tl_op_execute(op, outputs, &(int){COUNT - 1}), TL_INVALID_ARGUMENT, "40 outputs");
  int count = COUNT;
  CHECK_OK(tl_op_execute(op, outputs, &count));
  CHECK(count == COUNT && tl_context_memory(context).bytes == 24);
  for (int i = 0; i < COUNT; i++) CHECK_OK(tl_release(context, outputs[i]));
  tl_op_delete(op);
  CHECK_OK(tl_release(context, x));
}

static void mistakes_name_the_op(tl_context *context) {
  tl_handle x = ones_and_more(context);
  tl_handle result;
  tl_op *op;
  CHECK_OK(tl_op_new(context, &op));
  CHECK_FAILS(tl_op_add_input(op, x), TL_FAILED_PRECONDITION, "tl_op_reset");
  CHECK_FAILS(tl_op_reset(op, "Squeese"), TL_NOT_FOUND, "Squeese");
  CHECK_OK(tl_op_reset(op, "Squeeze"));
  CHECK_OK(tl_op_set_name(op, "encoder/squeeze"));
  CHECK_FAILS(tl_op_execute(op, &result, &(int){1}), TL_INVALID_ARGUMENT, "1 inputs, not 0");
  CHECK_FAILS(tl_op_set_attr(op, "axis", (tl_attr){TL_ATTR_INT}), TL_INVALID_ARGUMENT, "'axis'");
  CHECK_FAILS(tl_op_set_attr(op, "squeeze_dims", (tl_attr){TL_ATTR_INT}), TL_INVALID_ARGUMENT,
              "list of integers");
  CHECK_OK(
      tl_op_set_attr(op, "squeeze_dims", (tl_attr){TL_ATTR_INTS, 1, .integers = (int64_t[]){1}}));
  CHECK_OK(tl_op_add_input(op, x));
  CHECK_FAILS(tl_op_execute(op, &result, &(int){1}), TL_INVALID_ARGUMENT,
              "Squeeze 'encoder/squeeze': axis 1 of [1,2,1,3,1,1] has size 2, not 1");
  CHECK_OK(tl_release(context, x));
  CHECK_FAILS(tl_op_execute(op, &result, &(int){1}), TL_FAILED_PRECONDITION, "released");
  tl_op_delete(op);
}

RUN_TESTS(TEST(squeeze_shares_storage), TEST(lists_go_in_and_come_out), TEST(mistakes_name_the_op))

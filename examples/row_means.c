/* The mean of each row of a matrix, through the op builder. docs/c.md says how to build it. */
#include <stdio.h>
#include <tensorlet.h>

static tl_code row_means(tl_context *context, tl_op *op, tl_view *result) {
  const float values[] = {1, 2, 3, 10, 20, 30};
  tl_handle inputs[2];
  tl_handle means;
  tl_code code = tl_tensor_new(context, TL_FLOAT32, 2, (int64_t[]){2, 3}, values, 6, &inputs[0]);
  if (!code) code = tl_tensor_new(context, TL_INT32, 0, NULL, &(int32_t){1}, 1, &inputs[1]);
  if (!code) code = tl_op_reset(op, "Mean");
  if (!code) code = tl_op_add_input_list(op, inputs, 2);
  if (!code) code = tl_op_execute(op, &means, &(int){1});
  return code ? code : tl_view_of(context, means, TL_FLOAT32, result);
}

int main(void) {
  tl_context *context = tl_context_new(0);
  if (!context) return 1;
  tl_op *op = NULL;
  tl_view means;
  tl_code code = tl_op_new(context, &op);
  if (!code) code = row_means(context, op, &means);
  if (code) {
    fprintf(stderr, "%s\n", tl_message(context));
  } else {
    printf("%g %g\n", means.float32[0], means.float32[1]);
  }
  tl_op_delete(op);
  tl_context_delete(context); /* releases the three handles too */
  return code != TL_OK;
}

#include "base/env.h"

#include <string.h>

tl_code tl_fail_with(tl_env *env, tl_code code, TL_FORMAT_PARAMETERS) {
  tl_text text = tl_text_over(env->message, sizeof env->message);
  tl_text_write(&text, TL_FORMAT_PASSED_ON);
  env->code = code;
  return code;
}

tl_code tl_fail_within_with(tl_env *env, TL_FORMAT_PARAMETERS) {
  /* Long names must not push the cause out of the message. */
  char place[256];
  tl_text text = tl_text_over(place, sizeof place);
  tl_text_write(&text, TL_FORMAT_PASSED_ON);
  size_t prefix = text.length + 2;
  size_t cause = strlen(env->message) + 1;
  if (prefix + cause <= sizeof env->message) {
    memmove(env->message + prefix, env->message, cause);
    memcpy(env->message, place, text.length);
    env->message[prefix - 2] = ':';
    env->message[prefix - 1] = ' ';
  }
  return env->code;
}

#include "base/env.h"

#include <string.h>

tl_code tl_fail(tl_env *env, tl_code code, const char *format, ...) {
  tl_text text = tl_text_over(env->message, sizeof env->message);
  va_list arguments;
  va_start(arguments, format);
  tl_text_vformat(&text, format, arguments);
  va_end(arguments);
  env->code = code;
  return code;
}

tl_code tl_fail_within(tl_env *env, const char *format, ...) {
  /* Long names must not push the cause out of the message. */
  char place[256];
  tl_text text = tl_text_over(place, sizeof place);
  va_list arguments;
  va_start(arguments, format);
  tl_text_vformat(&text, format, arguments);
  va_end(arguments);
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

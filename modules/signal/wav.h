/* Finds the samples of a 16-bit PCM WAV file. */
#pragma once

#include "base/env.h"

typedef struct tl_wav {
  const uint8_t *samples; /* little-endian and interleaved, within the file */
  size_t frames;
  size_t channels;
  uint32_t sample_rate;
} tl_wav;

tl_code tl_wav_parse(tl_env *env, tl_bytes file, tl_wav *wav);

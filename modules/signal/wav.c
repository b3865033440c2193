#include "signal/wav.h"

#include <string.h>

enum { FILE_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, PCM = 1 };

typedef struct format_chunk {
  uint16_t encoding, channels;
  uint32_t sample_rate, bytes_a_second;
  uint16_t bytes_a_frame, bits;
} format_chunk;

static tl_code read_format(tl_env *env, const char *body, tl_wav *wav) {
  format_chunk format;
  memcpy(&format, body, sizeof format);
  if (format.encoding != PCM || format.bits != 16) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "only 16-bit PCM is read, not %d-bit format %d",
                   format.bits, format.encoding);
  }
  if (!format.channels || format.bytes_a_frame != 2 * format.channels ||
      format.bytes_a_second != format.sample_rate * format.bytes_a_frame) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "the header's sizes do not fit %d channels",
                   format.channels);
  }
  wav->channels = format.channels;
  wav->sample_rate = format.sample_rate;
  return TL_OK;
}

tl_code tl_wav_parse(tl_env *env, tl_bytes file, tl_wav *wav) {
  *wav = (tl_wav){0};
  bool is_wav = file.size >= FILE_HEADER_BYTES && !memcmp(file.data, "RIFF", 4) &&
                !memcmp(file.data + 8, "WAVE", 4);
  for (size_t offset = FILE_HEADER_BYTES; is_wav && file.size - offset >= CHUNK_HEADER_BYTES;) {
    const char *chunk = file.data + offset;
    uint32_t size;
    memcpy(&size, chunk + 4, sizeof size);
    offset += CHUNK_HEADER_BYTES;
    if (size > file.size - offset) {
      return tl_fail(env, TL_INVALID_ARGUMENT, "the file is cut off: a chunk has %zu of %zu bytes",
                     file.size - offset, (size_t)size);
    }
    if (!memcmp(chunk, "fmt ", 4) && size >= sizeof(format_chunk)) {
      TL_TRY(read_format(env, file.data + offset, wav));
    } else if (!memcmp(chunk, "data", 4) && wav->channels) {
      wav->samples = (const uint8_t *)file.data + offset;
      wav->frames = size / (2 * wav->channels);
      return TL_OK;
    }
    offset += size;
    /* An odd chunk is followed by a zero, which some writers leave out. */
    if (size % 2 && offset < file.size && !file.data[offset]) offset++;
  }
  return tl_fail(env, TL_INVALID_ARGUMENT,
                 "the contents are not a WAV file with a format and a data chunk");
}

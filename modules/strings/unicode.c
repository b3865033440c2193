#include "strings/unicode.h"

int32_t tl_utf8_next(tl_bytes text, size_t *at) {
  uint8_t lead = (uint8_t)text.data[(*at)++];
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return TL_MALFORMED;
  int left = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  int32_t point = lead & (0x3f >> left);
  /* The second byte's range rules out overlong forms, surrogates, and what is past the last. */
  uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (; left; left--, least = 0x80, most = 0xbf) {
    uint8_t byte = *at < text.size ? (uint8_t)text.data[*at] : 0;
    if (byte < least || byte > most) return TL_MALFORMED;
    point = point << 6 | (byte & 0x3f);
    ++*at;
  }
  return point;
}

size_t tl_utf8_put(char *out, int32_t point) {
  size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  for (size_t i = size - 1; i; i--, point >>= 6) out[i] = (char)(0x80 | (point & 0x3f));
  out[0] = (char)(size == 1 ? point : (0xf00 >> size) | point);
  return size;
}

int32_t tl_change_case(const tl_case_table *to, int32_t point) {
  int low = 0;
  for (int high = to->num_runs; high - low > 1;) {
    int middle = (low + high) / 2;
    *(to->runs[middle].first <= point ? &low : &high) = middle;
  }
  const tl_case_run *run = &to->runs[low];
  int32_t offset = point - run->first;
  bool is_in_run = offset >= 0 && offset < run->count * run->step && offset % run->step == 0;
  return is_in_run ? point + run->shift : point;
}

const uint16_t *tl_expand_case(const tl_case_table *to, int32_t point) {
  for (int i = 0; i < to->num_expansions && to->expansions[i][0] <= point; i++) {
    if (to->expansions[i][0] == point) return &to->expansions[i][1];
  }
  return NULL;
}

/* The attributes of the TensorFlow nodes that Flex operators hold: dtypes, numbers and text, and
 * lists of integers or text. The reader of GraphDefs has the rest, but is too large to bring. */
#include <string.h>

#include "ops/lookup.h"
#include "tensorflow/graphdef/schema.h"
#include "tensorflow/import/data_types.h"
#include "tflite/translate/node_def.h"

enum { LONGEST_LIST = 2 * TL_MAX_RANK };

static tl_phrase read_text(const tl_decoder *decoder, tl_span span) {
  tl_phrase phrase = {0};
  if (tl_span_size(span) < sizeof phrase.text) tl_decode_copy(decoder, span, phrase.text);
  return phrase;
}

typedef union attr_room {
  tl_phrase text;
  int64_t integers[LONGEST_LIST];
} attr_room;

/* Of the kind that the op declares. TL_ATTR_UNSET for one that is not read here. */
static tl_attr read_attr(tl_decoder *decoder, tl_span content, tl_attr_kind kind, attr_room *room) {
  switch (kind) {
  case TL_ATTR_BOOL:
    return (tl_attr){kind, .integer = tl_decode_last(decoder, content, ATTR_BOOL) != 0};
  case TL_ATTR_INT:
    return (tl_attr){kind, .integer = (int64_t)tl_decode_last(decoder, content, ATTR_INT)};
  case TL_ATTR_TYPE:
    return (tl_attr){kind, .integer = tl_dtype_from_tensorflow(
                               (uint32_t)tl_decode_last(decoder, content, ATTR_TYPE))};
  case TL_ATTR_FLOAT: {
    uint32_t bits = (uint32_t)tl_decode_last(decoder, content, ATTR_FLOAT);
    float real;
    memcpy(&real, &bits, sizeof real);
    return (tl_attr){kind, .real = real};
  }
  case TL_ATTR_STRING: {
    tl_span text = tl_decode_last(decoder, content, ATTR_STRING);
    room->text = read_text(decoder, text);
    if (tl_span_size(text) >= sizeof room->text.text) break;
    return (tl_attr){kind, (int)tl_span_size(text), .text = room->text.text};
  }
  case TL_ATTR_STRINGS: {
    tl_span list = tl_decode_last(decoder, content, ATTR_LIST);
    size_t length = 0;
    for (tl_span text; tl_decode_next(decoder, &list, ATTR_STRING, &text);) {
      if (tl_span_size(text) >= sizeof room->text.text - length) return (tl_attr){0};
      tl_decode_copy(decoder, text, room->text.text + length);
      length += tl_span_size(text);
      room->text.text[length++] = 0;
    }
    return (tl_attr){kind, (int)length, .text = room->text.text};
  }
  case TL_ATTR_INTS: {
    tl_repeated items = {tl_decode_last(decoder, content, ATTR_LIST), ATTR_INT};
    int count = 0;
    for (uint64_t item; tl_decode_item(decoder, &items, &item);
         room->integers[count++] = (int64_t)item) {
      if (count == LONGEST_LIST) return (tl_attr){0};
    }
    return (tl_attr){kind, count, .integers = room->integers};
  }
  default: break;
  }
  return (tl_attr){0};
}

tl_code tl_set_node_def_attrs(tl_graph *graph, tl_node *node, tl_decoder *decoder,
                              tl_span node_def) {
  for (tl_span entry;
       node->operation.def && tl_decode_next(decoder, &node_def, NODE_ATTR, &entry);) {
    tl_phrase name = read_text(decoder, tl_decode_last(decoder, entry, ENTRY_KEY));
    const tl_op_def *def = node->operation.def;
    int index = tl_attr_index(def, name.text);
    /* The converter adds `device`, and attributes that start with an underscore are hints. */
    if (index == TL_NO_ATTR && (*name.text == '_' || !strcmp(name.text, "device"))) continue;
    tl_attr_kind kind =
        index >= 0 && index < TL_FIRST_TYPE_ATTR ? def->attrs[index].kind : TL_ATTR_TYPE;
    attr_room room;
    tl_attr value = read_attr(decoder, tl_decode_last(decoder, entry, ENTRY_VALUE), kind, &room);
    TL_TRY(tl_graph_set_attr(graph, node, name.text, &value));
  }
  return TL_OK;
}

#include "base/heap.h"

#include <stdlib.h>

void *tl_heap_alloc(size_t bytes) { return malloc(bytes); }

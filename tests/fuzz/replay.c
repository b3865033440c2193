/* Feeds every file of the given folders to a fuzz target, where there is no libFuzzer.
 * With -v first, it names each file before it starts on it. */
#include <dirent.h>
#include <string.h>

#include "target.h"

#include "../c/sanitizer_options.h"

static void replay(const char *path) {
  static uint8_t contents[1 << 22];
  FILE *file = fopen(path, "rb");
  if (!file) abort();
  size_t size = fread(contents, 1, sizeof contents, file);
  fclose(file);
  LLVMFuzzerTestOneInput(contents, size);
}

int main(int argc, char **argv) {
  int count = 0;
  bool verbose = argc > 1 && !strcmp(argv[1], "-v");
  for (int i = 1 + verbose; i < argc; i++) {
    DIR *folder = opendir(argv[i]);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
      char path[1024];
      if (entry->d_name[0] == '.') continue;
      snprintf(path, sizeof path, "%s/%s", argv[i], entry->d_name);
      if (verbose) puts(path);
      replay(path);
      count++;
    }
    if (folder) closedir(folder);
  }
  printf("%d passed, 0 failed\n", count);
  return !count;
}

// What a user drops on a page or picks in a dialog, in each of the forms that browsers give it.
import { invalid, show, TensorletError } from '../../../js/base/errors.js';

type Item = File | FileSystemHandle | FileSystemEntry;

/** Files and folders: a drop's `dataTransfer`, an input's `files`, or what a picker gives. */
export type Dropped = DataTransfer | Item | ArrayLike<Item>;

/** Files by their paths. */
export type Listing = Map<string, Blob>;

/** More than any model has, and few enough to list a wrong folder quickly. */
const MOST_FILES = 20_000;

async function* childrenOf(folder: FileSystemDirectoryEntry): AsyncIterable<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (!batch.length) return;
    yield* batch;
  }
}

/** The members by which the kinds of item are told apart. */
type AnyItem = Partial<
  File & FileSystemFileHandle & FileSystemFileEntry & FileSystemDirectoryEntry
> & {
  values?(): AsyncIterable<Item>;
};

async function add(files: Listing, given: unknown, folder: string): Promise<void> {
  const item = (given ?? {}) as AnyItem;
  const path = item.webkitRelativePath || folder + (item.name ?? '');
  if (files.size === MOST_FILES) invalid(`a model's folder holds at most ${MOST_FILES} files`);
  if (item.arrayBuffer) {
    files.set(path, item as File);
  } else if (item.getFile && !item.createReader) {
    files.set(path, await (item as FileSystemFileHandle).getFile());
  } else if (item.isFile) {
    files.set(
      path,
      await new Promise((...settle) => (item as FileSystemFileEntry).file(...settle)),
    );
  } else if (item.isDirectory || (item.name && item.values)) {
    const children = item.values?.() ?? childrenOf(item as FileSystemDirectoryEntry);
    for await (const child of children) await add(files, child, `${path}/`);
  } else {
    invalid(`a model comes from a path, a URL, bytes or files, not ${show(given)}`);
  }
}

export async function listDropped(dropped: Dropped): Promise<Listing> {
  const files: Listing = new Map();
  const list = dropped as ArrayLike<Item>;
  try {
    for (const item of list?.[0] ? Array.from(list) : [dropped]) await add(files, item, '');
  } catch (cause) {
    if (cause instanceof TensorletError) throw cause;
    throw new TensorletError('NOT_FOUND', `cannot list the files: ${(cause as Error)?.message}`, {
      cause,
    });
  }
  return files;
}

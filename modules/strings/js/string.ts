// Tokens, n-grams and hashes, all on the bytes of strings.

import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/**
 * Splits a vector of strings at any byte of `delimiter`, or into bytes if it is empty. The tokens
 * come as a sparse tensor.
 * @example
 * tl.string.stringSplit(['a b', 'c'], ' ').values; // ["a", "b", "c"]
 */
export function stringSplit(
  input: TensorLike,
  delimiter: TensorLike,
  skipEmpty = true,
): { indices: Tensor<'int64'>; values: Tensor<'string'>; shape: Tensor<'int64'> } {
  const [indices, values, shape] = runAll('StringSplit', [input, delimiter], {
    skip_empty: skipEmpty,
  });
  return { indices, values, shape };
}

/**
 * The n-grams of each sequence of tokens; sequence i is `data` from `dataSplits[i]` up to the next
 * split. A `padWidth` of -1 pads each end with one less than the n-gram's width.
 * @example
 * tl.string.stringNGrams(['a', 'b'], [0, 2], '|', [2], '<', '>', 1, false).nGrams; // ["<|a", "a|b", "b|>"]
 */
export function stringNGrams(
  data: TensorLike,
  dataSplits: TensorLike,
  separator: string,
  nGramWidths: readonly number[],
  leftPad: string,
  rightPad: string,
  padWidth: number,
  preserveShortSequences: boolean,
): { nGrams: Tensor<'string'>; nGramsSplits: Tensor<'int32' | 'int64'> } {
  const [nGrams, nGramsSplits] = runAll('StringNGrams', [data, dataSplits], {
    separator,
    ngram_widths: nGramWidths,
    left_pad: leftPad,
    right_pad: rightPad,
    pad_width: padWidth,
    preserve_short_sequences: preserveShortSequences,
  });
  return { nGrams, nGramsSplits };
}

/**
 * The bucket that TensorFlow hashes each string to.
 * @example
 * tl.string.stringToHashBucketFast(['Hello', 'TensorFlow', '2.x'], 3).cast('int32'); // [0, 2, 2]
 */
export function stringToHashBucketFast(input: TensorLike, numBuckets: number): Tensor<'int64'> {
  return run('StringToHashBucketFast', [input], { num_buckets: numBuckets });
}

/**
 * Replaces what a regular expression in RE2's syntax matches. In `rewrite`, `\1` is its first group.
 * @example
 * tl.string.staticRegexReplace(['a1b22'], '[0-9]+', '#'); // ["a#b#"]
 */
export function staticRegexReplace(
  input: TensorLike,
  pattern: string,
  rewrite: string,
  replaceGlobal = true,
): Tensor<'string'> {
  return run('StaticRegexReplace', [input], { pattern, rewrite, replace_global: replaceGlobal });
}

import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { TensorletError } from 'tensorlet';
import { datesOf, fromNpy, fromNpz, toNpy, toNpz } from 'tensorlet/npy';
import { assertFails, assertTensor, leakTest } from './support/context.js';
import { seeded, seeds } from './support/random.js';
import { assertSame, decode, readRecorded } from './support/recorded.js';

// Written by NumPy; see tests/oracle/npy_files.py.
const recorded = readRecorded('oracle/npy-files.json.gz');
const bytesOf = (text) => Buffer.from(text, 'base64');
const arrays = Object.entries(recorded.arrays);
const sample = bytesOf(recorded.arrays.float32.files[0]);

function fileWith(dict, data = '') {
  const length = String.fromCharCode(dict.length & 255, dict.length >> 8);
  return Buffer.from(`\x93NUMPY\x01\x00${length}${dict}${data}`, 'latin1');
}

const declaring = (descr, shape, data) =>
  fileWith(`{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape}), }`, data);

/** An archive of one array, with a field of its directory entry overwritten. */
function tampered(field, value, level = 6) {
  const archive = Buffer.from(zipSync({ 'x.npy': sample }, { level }));
  archive.writeUInt32LE(value, archive.lastIndexOf('PK\x01\x02') + field);
  return archive;
}

leakTest('every dtype, byte order, axis order and format version is read', (tl) => {
  for (const [, { files, values }] of arrays) {
    for (const file of files) assertSame(fromNpy(tl, bytesOf(file)), decode(tl, values));
  }
});

leakTest('what is written is what NumPy writes, byte for byte', (tl) => {
  for (const [name, { values, rewritten }] of arrays) {
    assert.deepEqual(Buffer.from(toNpy(decode(tl, values))), bytesOf(rewritten), name);
  }
});

leakTest('stored and compressed archives are read, and survive writing', (tl) => {
  for (const [i, archive] of recorded.archives.entries()) {
    const tensors = fromNpz(tl, bytesOf(archive));
    const again = fromNpz(tl, toNpz(tensors, { compress: !i }));
    assert.deepEqual(Object.keys(again), Object.keys(recorded.arrays));
    for (const [name, { values }] of arrays) assertSame(again[name], decode(tl, values));
  }
  assert.deepEqual(fromNpz(tl, bytesOf(recorded.emptyArchive)), {});
  assert.deepEqual(fromNpz(tl, toNpz({})), {});
});

leakTest('names are kept as they are', (tl) => {
  const names = ['__proto__', 'layer/kernel:0', 'größe', 'a.npy', ''];
  const tensors = Object.fromEntries(names.map((name, i) => [name, tl.scalar(i)]));
  const read = Object.entries(fromNpz(tl, toNpz(tensors)));
  assert.deepEqual(
    read.map(([name, x]) => [name, x.item()]),
    names.map((name, i) => [name, i]),
  );
});

leakTest('bytes may be an ArrayBuffer or a view at any offset', (tl) => {
  const shifted = new Uint8Array(sample.length + 3);
  shifted.set(sample, 3);
  for (const bytes of [
    shifted.slice(3).buffer,
    shifted.subarray(3),
    new DataView(shifted.buffer, 3),
  ]) {
    assertSame(fromNpy(tl, bytes), fromNpy(tl, sample));
  }
});

leakTest("other writers' headers are understood", (tl) => {
  const loose = '{"shape":( 2L,1L ),"fortran_order":False,"descr":"<u1"}\n';
  assertTensor(fromNpy(tl, fileWith(loose, '\x07\x09 and more')), [[7], [9]], 'uint8');
  assert.deepEqual([...fromNpy(tl, declaring('|b1', '2,', '\x00\x05')).data()], [0, 1]);
});

leakTest('what cannot be read is an error that names the cause', (tl) => {
  const refused = (name) => bytesOf(recorded.refused[name]);
  for (const [file, code, cause] of [
    [refused('objects'), 'UNIMPLEMENTED', /pickled Python objects/],
    [refused('records'), 'UNIMPLEMENTED', /record array/],
    [refused('records version 3'), 'UNIMPLEMENTED', /record array/],
    [refused('long double'), 'UNIMPLEMENTED', /'<f16'/],
    [refused('void'), 'UNIMPLEMENTED', /'\|V4'/],
    [refused('rank 9'), 'INVALID_ARGUMENT', /9 axes/],
    [refused('pickle'), 'INVALID_ARGUMENT', /pickle/],
    [Buffer.from('\ufeff\n<!DOCTYPE html><title>404</title>'), 'INVALID_ARGUMENT', /HTML/],
    [gzipSync(sample), 'INVALID_ARGUMENT', /gzip/],
    [bytesOf(recorded.emptyArchive), 'INVALID_ARGUMENT', /use fromNpz/],
    [new Uint8Array(), 'INVALID_ARGUMENT', /empty/],
    ['weights.npy', 'INVALID_ARGUMENT', /bytes/],
    [sample.subarray(0, 200), 'DATA_LOSS', /cut off.* 200 bytes.*float32 \[2,3,5\] needs 248/],
    [sample.with(6, 4), 'UNIMPLEMENTED', /version 4\.0/],
    [declaring('<f4', '-1,'), 'DATA_LOSS', /'shape'/],
    [declaring('<U1', '', '\xff\xff\xff\xff'), 'DATA_LOSS', /no character/],
  ]) {
    assertFails(() => fromNpy(tl, file), code, cause);
  }
  for (const [file, code, cause] of [
    [refused('archive of objects'), 'UNIMPLEMENTED', /meta\.npy.*pickled/],
    [Buffer.from('<html></html>'), 'INVALID_ARGUMENT', /HTML/],
    [sample, 'INVALID_ARGUMENT', /use fromNpy/],
    [zipSync({ 'data.pkl': sample }), 'INVALID_ARGUMENT', /no \.npy files/],
    [tampered(16, 1), 'DATA_LOSS', /x\.npy.*checksum/],
  ]) {
    assertFails(() => fromNpz(tl, file), code, cause);
  }
});

leakTest('a file cut off anywhere says so', (tl) => {
  const archive = toNpz({ x: fromNpy(tl, sample) }, { compress: true });
  for (const [read, file] of [
    [fromNpy, sample],
    [fromNpz, archive],
  ]) {
    for (let length = 1; length < file.length; length++) {
      assertFails(() => read(tl, file.subarray(0, length)), 'DATA_LOSS', /cut off/);
    }
  }
});

leakTest('what cannot be written is an error that names the cause', (tl) => {
  const gone = tl.scalar(1);
  gone.dispose();
  assertFails(() => toNpy([1, 2]), 'INVALID_ARGUMENT', /takes a tensor/);
  assertFails(() => toNpy(gone), 'FAILED_PRECONDITION', /disposed/);
  assertFails(() => toNpy(tl.tensor(['a\0'])), 'INVALID_ARGUMENT', /ends in a zero byte/);
  assertFails(() => toNpz(tl.scalar(1)), 'INVALID_ARGUMENT', /record of tensors/);
  assertFails(() => toNpz({ bias: 1 }), 'INVALID_ARGUMENT', /bias: takes a tensor/);
});

leakTest('a small file that declares gigabytes takes no memory', (tl) => {
  const { heapBytes } = tl.memory();
  assertFails(() => fromNpy(tl, declaring('<f4', '30000, 25000')), 'DATA_LOSS', /3000000\d+/);
  assertFails(() => fromNpy(tl, declaring('<U900000000', '1,')), 'DATA_LOSS', /cut off/);
  assertFails(() => fromNpy(tl, declaring('|S0', '900000000,')), 'RESOURCE_EXHAUSTED', /width 0/);
  for (const sizeField of [20, 24]) {
    assertFails(() => fromNpz(tl, tampered(sizeField, 3e9)), 'DATA_LOSS', /archive is damaged/);
  }
  assert.equal(tl.memory().heapBytes, heapBytes);
});

leakTest('maxBytes bounds what an archive expands to', (tl) => {
  const archive = toNpz({ a: tl.zeros([1000]), b: tl.zeros([1000]) }, { compress: true });
  assertFails(() => fromNpz(tl, archive, { maxBytes: 16000 }), 'RESOURCE_EXHAUSTED', /16256 bytes/);
  assert.equal(fromNpz(tl, archive, { maxBytes: 16256 }).b.size, 1000);
});

/** `pickFile` gives a fresh copy of a valid file, which is then damaged. */
function assertSurvivesDamage(tl, read, pickFile) {
  const outcomes = { read: 0, refused: 0 };
  for (const seed of seeds(3000)) {
    const random = seeded(seed);
    const file = pickFile(random);
    for (let edits = random.integer(1, 4); edits; edits--) {
      const byte = random.pick([0, 255, random.integer(0, 255), random.integer(48, 57)]);
      const at = random.integer(0, file.length - 1);
      file.fill(byte, at, Math.min(at + random.pick([1, 1, 4]), file.length));
    }
    try {
      tl.tidy(() => void read(tl, file));
      outcomes.read++;
    } catch (error) {
      // A cause of another class would be a fault that was only wrapped.
      assert.ok(error instanceof TensorletError && !error.cause, `seed ${seed}: ${error.stack}`);
      outcomes.refused++;
    }
  }
  assert.ok(outcomes.read > 100 && outcomes.refused > 100, JSON.stringify(outcomes));
}

leakTest('a damaged file gives a result or a TensorletError: .npy', (tl) => {
  assertSurvivesDamage(tl, fromNpy, (random) => bytesOf(random.pick(random.pick(arrays)[1].files)));
});

leakTest('a damaged file gives a result or a TensorletError: .npz', (tl) => {
  const tensors = { x: fromNpy(tl, sample), words: tl.tensor(['a', 'bc']) };
  const ours = [true, false].map((compress) => toNpz(tensors, { compress }));
  const archives = [...ours, bytesOf(recorded.smallArchive)];
  assertSurvivesDamage(tl, fromNpz, (random) => Buffer.from(random.pick(archives)));
});

/** An archive of one stored entry, with every size in its 64-bit place, as `zip -fz` writes. */
function zip64(name, data, method = 0) {
  const little = (bytes, value) => {
    const field = Buffer.alloc(8);
    field.writeBigUInt64LE(BigInt(value));
    return field.subarray(0, bytes);
  };
  const record = (...fields) =>
    Buffer.concat(fields.map((it) => (it.length === 2 ? little(...it) : it)));
  const checksum = Buffer.from(zipSync({ [name]: data })).readUInt32LE(14);
  const escaped = [4, 2 ** 32 - 1];
  const common = [
    [2, 45],
    [2, 0],
    [2, method],
    [4, 0],
    [4, checksum],
  ];
  const local = record(
    [4, 0x04034b50],
    ...common,
    escaped,
    escaped,
    [2, name.length],
    [2, 20],
    Buffer.from(name),
    [2, 1],
    [2, 16],
    [8, data.length],
    [8, data.length],
    data,
  );
  const entry = record(
    [4, 0x02014b50],
    [2, 45],
    ...common,
    [4, data.length],
    escaped,
    [2, name.length],
    [2, 12],
    [6, 0],
    [8, 0],
    Buffer.from(name),
    [2, 1],
    [2, 8],
    [8, data.length],
  );
  const end64 = record(
    [4, 0x06064b50],
    [8, 44],
    [4, 45],
    [8, 0],
    [8, 1],
    [8, 1],
    [8, entry.length],
    [8, local.length],
  );
  const locator = record([4, 0x07064b50], [4, 0], [8, local.length + entry.length], [4, 1]);
  const end = record([4, 0x06054b50], [4, 0], [2, 1], [2, 1], [4, entry.length], escaped, [2, 0]);
  return Buffer.concat([local, entry, end64, locator, end]);
}

leakTest('a zip64 archive is read, and another compression is named', (tl) => {
  assertTensor(fromNpz(tl, zip64('x.npy', sample)).x, fromNpy(tl, sample).array());
  assertFails(() => fromNpz(tl, zip64('x.npy', sample, 12)), 'UNIMPLEMENTED', /x.npy.*bzip2/);
  assertFails(() => toNpz({}, { compressed: true }), 'INVALID_ARGUMENT', /"compressed"/);
});

leakTest('datesOf gives milliseconds, whatever the unit of the file', (tl) => {
  const fileOf = (descr, ...counts) =>
    declaring(
      descr,
      `${counts.length},`,
      Buffer.from(BigInt64Array.from(counts).buffer).toString('latin1'),
    );
  for (const [unit, count, date] of [
    ['Y', 54n, '2024-01-01'],
    ['M', -10n, '1969-03-01'],
    ['D', 19783n, '2024-03-01'],
    ['15m', 5n, '1970-01-01T01:15Z'],
    ['ns', 1709251200123000000n, '2024-03-01T00:00:00.123Z'],
  ]) {
    const file = fileOf(`<M8[${unit}]`, count, -(2n ** 63n));
    for (const x of [fromNpy(tl, file), fromNpz(tl, zipSync({ 'at.npy': file })).at]) {
      assertTensor(datesOf(x), [Date.parse(date), NaN], 'float64');
    }
  }
  assert.equal(datesOf(fromNpy(tl, fileOf('<m8[D]', 1n))), undefined);
});

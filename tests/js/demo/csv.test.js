// The demo's reading of CSV files, and its labels.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const { outputFiles } = await build({
  stdin: {
    contents: "export * from './data/csv.ts'; export * from './shell/format.ts';",
    resolveDir: fileURLToPath(new URL('../../../web', import.meta.url)),
  },
  bundle: true,
  format: 'esm',
  write: false,
});
const code = Buffer.from(outputFiles[0].contents).toString('base64');
const { readCsv, formatTick } = await import(`data:text/javascript;base64,${code}`);

const read = (file, given) => readCsv(Buffer.from(file), given);
const columnsOf = (file, given) =>
  Object.fromEntries(read(file, given).columns.map(({ name, values }) => [name, [...values]]));
const timesOf = (file, given) =>
  Array.from(read(file, given).time.values, (it) => new Date(it).toISOString());

const PLAIN = 'a,b\n1234.5,-2\n0.25,3\n';
const SAME_TABLE = {
  'a byte order mark and CRLF': `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`,
  'UTF-16 and tabs': Buffer.from(`\ufeff${PLAIN.replaceAll(',', '\t')}`, 'utf16le'),
  'semicolons and decimal commas': 'sep=;\na;b\n1.234,5;-2\n0,25;3\n',
  'titles, empty rows and a total':
    'Report,,\nRows,2,\n,,\nsite,a,b\nx,1234.5,-2\n,,\ny,.25,3\nTotal,1234.75,1',
  "an accountant's numbers": 'a,b\n"$1,234.50",(2)\n$0.25,3\n',
  'columns lined up with spaces': '       a   b\n1.2345e+03  -2 \n      0.25   3\n',
  "pandas's index": ',a,b\n0,1.2345e3,−2\n1,0.25,3\n',
  'spaces and separators at the ends': ' a, b,\n1 234.5, "-2",\n0.25, 3,\n',
};

for (const [kind, file] of Object.entries(SAME_TABLE)) {
  test(`a table is the same with ${kind}`, () => {
    assert.deepEqual(columnsOf(file), { a: [1234.5, 0.25], b: [-2, 3] });
  });
}

test('what is no number is a gap, and a surprising one is noted', () => {
  const file = 'a,b\n#DIV/0!,1\n,2\nabout 3,3\n4 m,4\n5 m,5\n6 km,6\n7 m,7\n8 m,8';
  assert.deepEqual(columnsOf(file).a, [NaN, NaN, NaN, 4, 5, NaN, 7, 8]);
  assert.deepEqual(read(file).notes, ['a has 2 unreadable cells, such as "about 3" in row 4.']);
});

test('a table with no header keeps its first row', () => {
  assert.deepEqual(columnsOf('1,2\n3,4'), { 'column 1': [1, 3], 'column 2': [2, 4] });
});

test('a time is the same however it is written', () => {
  const spellings = [
    '2024-05-13T18:00:00Z',
    '2024-05-13 23:30+05:30',
    '13.05.2024 18:00',
    '5/13/24 6:00 PM',
    '13-May-24 18:00',
    '"May 13, 2024 18:00"',
    '1715623200',
    '1715623200000',
    '45425.75',
  ];
  for (const text of spellings) {
    assert.deepEqual(timesOf(`date,n\n${text},1`), ['2024-05-13T18:00:00.000Z'], text);
  }
  assert.deepEqual(timesOf('day,at,n\n2024-05-13,18:00,1'), ['2024-05-13T18:00:00.000Z']);
  assert.equal(read('T,n\n20,1\n22,2\n21,3').time, undefined);
});

test('an ambiguous file is read only once that is settled', () => {
  const dates = 'day,n\n01/02/2024,1';
  assert.throws(() => read(dates), /"01\/02\/2024", in row 2/);
  assert.match(timesOf(dates, { dateOrder: 'day' })[0], /^2024-02-01/);
  const marks = 'a;b\n1.234;1\n2.500;2';
  assert.throws(() => read(marks), /"1.234", in row 2/);
  assert.deepEqual(columnsOf(marks, { decimalMark: ',' }).a, [1234, 2500]);
});

test('a file that is no table says why', () => {
  assert.throws(() => read(''), /empty/);
  assert.throws(() => read('<!doctype html><p>1,2'), /HTML/);
  assert.throws(() => read('%PDF\0\0\0'), /neither text/);
  assert.throws(() => read('a,b\n1,2\n1,234,5\n3,4'), /row 3 has 3 cells/);
  assert.throws(() => read('a,b\n"1,2\n3,4'), /never closed/);
});

test('a tick keeps its sign and the digits that tell it from the next', () => {
  const ticks = [
    [-1000.5, 0.5],
    [101_325.02, 0.02],
    [1.25e-5, 2.5e-6],
    [0.1 + 0.2, 0.1],
    [1e-17, 1],
    [2e12, 1e12],
  ];
  assert.deepEqual(
    ticks.map((it) => formatTick(...it)),
    ['-1000.5', '101,325.02', '1.25e-5', '0.3', '0', '2e+12'],
  );
});

test('a space between thousands separates nothing', () => {
  assert.deepEqual(columnsOf('a\n1 234\n12 345.5\n'), { a: [1234, 12345.5] });
});

test('a long table has a column for each series, unless its rows are events', () => {
  const long = 'day,city,sales\n2024-05-01,Oslo,1\n2024-05-01,Lima,2\n2024-05-02,Lima,3\n';
  assert.deepEqual(columnsOf(long), { Oslo: [1, NaN], Lima: [2, 3] });
  assert.equal(timesOf(long).length, 2);
  assert.deepEqual(columnsOf(`${long}2024-05-02,Lima,4\n`), { sales: [1, 2, 3, 4] });
  assert.deepEqual(columnsOf('t,id,a,b\n0,7,1,2\n0,8,3,4\n1,7,5,6\n1,8,7,8\n'), {
    'id 7 a': [1, 5],
    'id 8 a': [3, 7],
    'id 7 b': [2, 6],
    'id 8 b': [4, 8],
  });
});

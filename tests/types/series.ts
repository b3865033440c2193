// Tables and series: the dtypes follow from the rows.
import { createContext, type Tensor } from 'tensorlet';

const tl = await createContext();

interface Reading {
  at: Date;
  city: string | null;
  rain?: number;
  wet: boolean;
  checked: boolean | null;
}
declare const rows: Reading[];

const table = tl.columns(rows);
table.at satisfies Tensor<'float64'>;
table.city satisfies Tensor<'string'>;
table.rain satisfies Tensor<'float64'>;
table.wet satisfies Tensor<'bool'>;
// @ts-expect-error: a gap would make it float64
table.checked satisfies Tensor<'bool'>;
// @ts-expect-error: it was not asked for
tl.columns(rows, ['rain']).city;
tl.columns(JSON.parse('[]'), ['rain']).rain satisfies Tensor;
tl.columns(JSON.parse('[]')).rain satisfies Tensor | undefined;

const { keys, values } = table.city.groupBy(table.rain, 'count');
keys satisfies Tensor<'string'>;
values satisfies Tensor<'int32'>;
const narrow = Float32Array.of(1);
tl.resample(narrow, table.at, [new Date(0)], 'median') satisfies Tensor<'float32'>;
tl.rollingCorr(narrow, table.rain, 5, { times: table.at }) satisfies Tensor<'float64'>;
tl.shift(Int32Array.of(1)) satisfies Tensor<'float64'>;
// @ts-expect-error: there is no such summary
tl.groupBy(table.city, table.rain, 'mode');

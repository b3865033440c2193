import {
  constant,
  delimited,
  listAttr,
  message,
  node,
  number,
  placeholder,
  raw,
  typeAttr,
} from './graphdef.js';

/** A GraphDef from `x` to `y`. Only such a network from another tool may use Winograd's method. */
export const importedConvolution = (shape, filter, stride = 1, padding = 'SAME') =>
  message(
    placeholder('x', 'float32', shape),
    constant('w', 'float32', filter.shape, delimited(4, raw(filter.data()))),
    node('y', 'Conv2D', ['x', 'w'], {
      T: typeAttr('float32'),
      strides: listAttr([1, 1, stride, 1].map((it) => number(3, it))),
      padding: delimited(2, padding),
    }),
  );

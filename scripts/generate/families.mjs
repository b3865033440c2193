// families.mjs LINK FILE: writes the C table of the op families in one link, which is `tensorlet`,
// `core` or a module's name. Each file in an ops folder is a family.
import { basename } from 'node:path';
import { filesIn, MODULES, update } from './output.mjs';

const [link, path] = process.argv.slice(2);
const families = (link === 'tensorlet' ? ['core', ...MODULES] : [link]).flatMap((module) =>
  filesIn(module === 'core' ? 'src/ops/families' : `modules/${module}/ops`, '.c').map((file) => ({
    module,
    symbol: `tl_${basename(file, '.c')}_ops`,
  })),
);
const table = MODULES.includes(link) ? 'tl_module_families' : 'tl_linked_families';

update(
  path,
  `#include "ops/op.h"
${link === 'core' ? `\n_Static_assert(${MODULES.length} < TL_MOST_MODULES, "the table of ops is too small");` : ''}
${families.map(({ symbol }) => `extern const tl_op_def ${symbol}[];\n`).join('')}
const tl_op_family ${table}[] = {
${families.map(({ module, symbol }) => `    {"${module}", ${symbol}},\n`).join('')}    {0},
};
`,
);

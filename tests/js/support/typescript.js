// Compiles programs against the package's declarations, as a strict user's project does.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
/** TSC in the environment names another compiler, such as the oldest that is supported. */
const TSC = process.env.TSC ?? `${ROOT}node_modules/typescript/bin/tsc`;

/** What the compiler says of the program in the folder `project`: nothing, if it is right. */
export function complaintsOf(project) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [TSC, '--project', project, '--pretty', 'false'],
    { cwd: ROOT, encoding: 'utf8', maxBuffer: 2 ** 28 },
  );
  return status === 0 ? [] : `${stdout}${stderr}`.trim().split(/\n(?! )/);
}

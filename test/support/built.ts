import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { scratch } from './cli';
import { ROOT } from './needs';

/** A folder with this package as `npm run build` leaves it, but for the declarations. */
export function builtPackage(): string {
  const root = scratch({ 'package.json': readFileSync(join(ROOT, 'package.json')) });
  const lib = join(root, 'lib');
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  // In place of tsc, which takes ten times as long.
  const entryPoints = ['src/**/*.ts', 'imports/*.ts'];
  buildSync({ absWorkingDir: ROOT, entryPoints, outdir: lib, format: 'cjs', platform: 'node', logLevel: 'error' });
  for (const folder of ['src', 'imports']) {
    for (const file of readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })) {
      if (file.endsWith('.json')) cpSync(join(ROOT, folder, file), join(lib, folder, file));
    }
  }
  // As tsc leaves it.
  chmodSync(join(lib, 'src/cli/main.js'), 0o644);
  execFileSync(process.execPath, ['--require', require.resolve('tsx/cjs'), join(ROOT, 'scripts/bundle.ts'), lib]);
  return root;
}

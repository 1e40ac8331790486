// Writes docs/reference/api/ from the doc comments, with TypeDoc. With --check it writes nothing, and exits 1 when a page
// is stale.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { copyGenerated } from './generated';

const typedoc = join(dirname(require.resolve('typedoc/package.json')), 'bin/typedoc');
const out = mkdtempSync(join(tmpdir(), 'umbrella-api-'));
try {
  const flags = ['--options', join(__dirname, 'api-reference/typedoc.json'), '--out', out];
  execFileSync(process.execPath, [typedoc, ...flags], { stdio: 'inherit' });
  copyGenerated(out, 'docs/reference/api');
} finally {
  rmSync(out, { recursive: true, force: true });
}

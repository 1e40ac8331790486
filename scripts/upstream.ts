// Gets the data files of other projects that the tests compare with. It needs git, helm and kustomize.
//   --out DIR    where the copy goes (default: .upstream)
//   --from URL   a mirror that has each repository at URL/owner/name (default: GitHub)
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Checkouts } from './upstream/checkouts';
import { updateCopy } from './upstream/copy';
import { upstreamFiles } from './upstream/sources';

try {
  const { values } = parseArgs({ options: { out: { type: 'string' }, from: { type: 'string' } } });
  const { out = join(__dirname, '../.upstream'), from = 'https://github.com' } = values;
  const hash = createHash('sha256');
  for (const name of readdirSync(join(__dirname, 'upstream')).sort())
    hash.update(readFileSync(join(__dirname, 'upstream', name)));
  const written = updateCopy(resolve(out), hash.digest('hex'), (work) =>
    upstreamFiles(new Checkouts(from.includes(':') ? from : resolve(from), work)),
  );
  console.error(written ? `Wrote ${out}.` : `${out} is up to date.`);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}

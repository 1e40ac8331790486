/** The default stack as a TypeScript app, beside the same stack as a file. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { appProject, APP } from '../apps';
import { interleave, runOnce, type Side } from '../measure';
import { confirmSame, confirmSameFiles, documentsIn } from '../outputs';
import { type Part, saved, synth, umbrella } from '../part';
import { ratio } from '../targets';

/**
 * tsx keeps what it has compiled in the temporary folder, which an untimed run fills. It also reads the tsconfig.json of
 * the working folder, and this repository's would send the app to src/.
 */
function warmed(sides: readonly Side[], folder: string): Side[] {
  const TMPDIR = join(folder, 'tmp');
  mkdirSync(TMPDIR, { recursive: true });
  const own = sides.map((side) => ({ cwd: folder, ...side, env: { ...side.env, TMPDIR } }));
  for (const side of own) runOnce(side, join(folder, 'first'));
  return own;
}

export const app: Part = ({ folder, runs = 11 }) => {
  const main = saved(folder, 'main.ts', APP);
  const sides = [
    { ...synth(saved(folder, 'stack.yaml', 'formatVersion: 1\n')), name: 'stack file' },
    { ...synth(main), name: 'app' },
    { ...synth(main), name: 'app, cold', env: { TSX_DISABLE_CACHE: '1' } },
    { ...synth(saved(folder, 'main.mts', APP)), name: 'app as an ES module' },
  ];
  const results = interleave(warmed(sides, folder), runs, folder, confirmSameFiles);
  const [file, warm, cold] = results;
  return {
    outcomes: [{ work: 'The default stack in TypeScript', results }],
    targets: [
      ratio("The default stack as an app: time over the stack file's", 'at most', 2, warm, file),
      ratio('The same, cold', 'at most', 2, cold, file),
    ],
  };
};

export const installedApp: Part = ({ folder, runs = 5 }) => {
  const { cwd, command } = appProject(join(folder, 'project'));
  const cdk8s = [process.execPath, join(cwd, 'node_modules/.bin/cdk8s'), 'synth', '--no-check-upgrade', '--output'];
  const sides: Side[] = [
    { name: 'its own umbrella', cwd, command: (out) => [...command, 'synth', '--out', out] },
    { name: 'a global umbrella', cwd, command: (out) => umbrella('synth', '--out', out) },
    { name: 'cdk8s synth', cwd, command: (out) => [...cdk8s, out] },
  ];
  const results = interleave(warmed(sides, folder), runs, folder, ([own = '', global = '', stock = '']) => {
    confirmSameFiles([own, global]);
    confirmSame(documentsIn(own), documentsIn(stock), 'cdk8s synth');
  });
  return { outcomes: [{ work: 'The same app with its own `node_modules`', results }], targets: [] };
};

// The second half of `npm run build`: makes the bundle and the code cache that src/cli/bundle.ts loads.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, posix, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { bundleFile } from '../src/cli/bundle';

const ROOT = resolve(__dirname, '..');
const LIB = resolve(process.argv[2] ?? join(ROOT, 'lib'));
const CLI = join(LIB, 'src/cli');

/** The licences of the packages that the bundle holds copies of. */
function notices(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const texts = [...folders].flatMap((folder) =>
    readdirSync(resolve(ROOT, folder))
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => `--- ${basename(folder)}: ${file}\n\n${readFileSync(resolve(ROOT, folder, file), 'utf8')}`),
  );
  return texts.sort().join('\n');
}

/** The CRDs stay files, which are parsed only when used, and the bundle never runs an app. */
const leaveOut: Plugin = {
  name: 'leave-out',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/(app|crds\/.*\.json)$/ }, ({ path, resolveDir }) => {
      if (resolveDir === join(ROOT, 'imports')) return { path: posix.join('../../imports', path), external: true };
      return resolveDir === join(ROOT, 'src/cli') ? { path, external: true } : undefined;
    });
  },
};

async function bundle(): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['src/cli/synthesis.ts'],
    outfile: bundleFile(CLI),
    bundle: true,
    metafile: true,
    platform: 'node',
    target: 'node20',
    minifyWhitespace: true,
    legalComments: 'none',
    // cdk8s carries a second copy, for what the command never calls.
    alias: { yaml: require.resolve('yaml') },
    // Few runs need these.
    external: ['diff', 're2js'],
    plugins: [leaveOut],
    logLevel: 'error',
  });
  // They parse quicker without their indents.
  for (const name of readdirSync(join(LIB, 'imports/crds'))) {
    const file = join(LIB, 'imports/crds', name);
    writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, 'utf8'))));
  }
  writeFileSync(`${bundleFile(CLI)}.LICENSES.txt`, notices(Object.keys(metafile.inputs)));
}

/** V8 compiles a function when it is first called, so the cache is taken after a run, and in a Node with no flags. */
function cache(): void {
  const cwd = mkdtempSync(join(tmpdir(), 'umbrella-build-'));
  const tenants = Array.from({ length: 20 }, (_, index) => `    - { name: t${index}, labels: { a: "b" } }\n`);
  writeFileSync(join(cwd, 'umbrella.yaml'), `# A sample.\ntrustee:\n  tenants:\n${tenants.join('')}`);
  const script = `const folder = process.argv[1];
    const { cacheFile, runBundle } = require(folder + '/bundle.js');
    const { exports, script } = runBundle(folder);
    const io = { stdout: process.stdout, stderr: process.stderr, cwd: process.cwd(), env: {} };
    const synth = () => exports.runSynth([], { format: 'yaml', out: 'out' }, io);
    synth().then(synth).then(() => fs.writeFileSync(cacheFile(folder), script.createCachedData()));`;
  const env = { ...process.env, NODE_OPTIONS: '' };
  const { status, stderr } = spawnSync(process.execPath, ['-e', script, CLI], { cwd, env, encoding: 'utf8' });
  rmSync(cwd, { recursive: true, force: true });
  if (status !== 0) throw new Error(`The bundle does not run:\n${stderr}`);
}

void bundle().then(cache);

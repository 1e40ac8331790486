// The second half of `npm run build`: shortens the command's start, as src/cli/bundle.ts says, turns the CEL parser
// into CommonJS, so that the checks run under jest, and makes the one file that the controller's image holds.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, posix, relative, resolve, sep } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { allModels, attributesOf } from '../src/checks/kubernetes/models';
import { bundleFile, INSTALLED } from '../src/cli/bundle';
import { PROGRAM } from '../src/synth/controller/image';
import { saveCodeCache } from './code-cache';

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

/** The CRDs stay files, which are parsed only when used, and `import()` works only in a file that Node has loaded. */
const leaveOut: Plugin = {
  name: 'leave-out',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/(modules|crds\/.*\.json)$/ }, ({ path, resolveDir }) => {
      if (resolveDir === join(ROOT, 'imports')) return { path: posix.join('../../imports', path), external: true };
      return resolveDir === join(ROOT, 'src/cli/app') ? { path: './app/modules', external: true } : undefined;
    });
  },
};

/** The bundle's own copies of cdk8s and constructs serve a stack file, and the installed ones serve an app. */
const ownOrInstalled: Plugin = {
  name: 'own-or-installed',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(cdk8s|constructs)$/, namespace: 'file' }, ({ path }) => ({ path, namespace: 'peer' }));
    onLoad({ filter: /./, namespace: 'peer' }, ({ path }) => ({
      contents: `module.exports = ${INSTALLED} ? ${INSTALLED}('${path}') : require('${path}');`,
      resolveDir: ROOT,
    }));
  },
};

/** Only what `--help` needs goes into main.js. Each command is still loaded when it is called. */
const leaveCommands: Plugin = {
  name: 'leave-commands',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\// }, ({ path, resolveDir }) =>
      resolveDir === join(ROOT, 'src/cli/commands')
        ? { path: `./commands/${path.slice(2)}`, external: true }
        : undefined,
    );
  },
};

/** `synth` is the command that is run most. What it imports at once goes into its file, and the rest stays where it is. */
const leaveLazy: Plugin = {
  name: 'leave-lazy',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ path, kind, resolveDir }) => {
      const file = join(resolveDir, path);
      // cli/bundle finds the bundle beside itself.
      if (kind !== 'require-call' && file !== join(ROOT, 'src/cli/bundle')) return undefined;
      return { path: relative(join(ROOT, 'src/cli/commands'), file).replaceAll(sep, '/'), external: true };
    });
  },
};

/** The image runs one command, and has no node_modules from which to read the models of Kubernetes' kinds. */
const controllerOnly: Plugin = {
  name: 'controller-only',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\// }, ({ path, importer }) =>
      importer === join(ROOT, 'src/cli/commands/index.ts') && path !== './controller'
        ? { path: 'other', namespace: 'command' }
        : undefined,
    );
    onLoad({ filter: /^other$/, namespace: 'command' }, () => ({
      contents: `throw Object.assign(new Error('This image has only the command "controller".'), { exitCode: 2 });`,
    }));
    onLoad({ filter: /checks.kubernetes.models\.ts$/ }, () => {
      const fieldsOf = (model: string) => attributesOf(model).map((it) => [it.baseName, it.type, it.format]);
      const models = Object.fromEntries(allModels().map((model) => [model, fieldsOf(model)]));
      const contents = `const models = ${JSON.stringify(models)};
        export const hasModel = (model) => Object.hasOwn(models, model);
        export const attributesOf = (model) => models[model].map(([baseName, type, format]) => ({ baseName, type, format }));`;
      return { contents };
    });
  },
};

async function bundle(entry: string, outfile: string, options: BuildOptions): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    minifyWhitespace: true,
    legalComments: 'none',
    logLevel: 'error',
    ...options,
    metafile: true,
  });
  writeFileSync(`${outfile}.LICENSES.txt`, notices(Object.keys(metafile.inputs)));
}

/** V8 reads and keeps ASCII at one byte a character. esbuild escapes all else but what regular expressions hold. */
function escapeBeyondAscii(file: string): void {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\x80-\uffff]/g, escape));
}

/** They parse quicker without their indents. */
function compactCrds(): void {
  for (const name of readdirSync(join(LIB, 'imports/crds'))) {
    const file = join(LIB, 'imports/crds', name);
    writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, 'utf8'))));
  }
}

async function main(): Promise<void> {
  await bundle('src/cli/main.ts', join(CLI, 'main.js'), { plugins: [leaveCommands] });
  await bundle('src/cli/commands/synth.ts', join(CLI, 'commands/synth.js'), { plugins: [leaveLazy] });
  // `npm install --global .` links to this file, and sets its mode only that once.
  chmodSync(join(CLI, 'main.js'), 0o755);
  await bundle('src/cli/bundle-entry.ts', bundleFile(CLI), {
    // cdk8s carries a second copy, for what the command never calls.
    alias: { yaml: require.resolve('yaml') },
    // Few runs need these.
    external: ['cdk8s-plus-28', 'diff', 're2js'],
    plugins: [leaveOut, ownOrInstalled],
  });
  await bundle('src/checks/cel/library.ts', join(LIB, 'src/checks/cel/library.js'), {});
  await bundle('src/cli/main.ts', join(LIB, PROGRAM), {
    alias: { yaml: require.resolve('yaml') },
    // Only an app needs the first two, and only a kubeconfig with an `auth-provider` the last.
    external: ['cdk8s-plus-28', 'tsx', '@kubernetes/client-node'],
    // Users commit this file, and read its diffs and stack traces.
    lineLimit: 200,
    plugins: [controllerOnly],
  });
  escapeBeyondAscii(bundleFile(CLI));
  escapeBeyondAscii(join(LIB, PROGRAM));
  compactCrds();
  saveCodeCache(CLI);
}

void main();

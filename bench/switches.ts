/**
 * The hand-written fast paths, and how to switch each one off. A switch edits a copy of the built package, so the
 * package itself has none.
 */
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { saveCodeCache } from '../scripts/code-cache';
import { bundleFile, cacheFile } from '../src/cli/bundle';
import { ROOT } from './part';

/** The work on which a fast path is measured. `parts/fast-paths.ts` defines each. */
export type Work = 'start' | 'app' | 'plusApp' | 'tenants' | 'unlike' | 'charts' | 'checkYaml' | 'checkJson';

export interface FastPath {
  readonly name: string;
  readonly work: Work;
  /** @param src the compiled `src` folder of the copy */
  readonly switchOff: (src: string) => void;
  /** The plain way writes the same objects in another spelling. Otherwise it must write the same bytes. */
  readonly respells?: true;
}

/** Replaces text that must occur exactly once in a file. */
function edit(file: string, text: string, replacement: string): void {
  const pieces = readFileSync(file, 'utf8').split(text);
  if (pieces.length !== 2)
    throw new Error(`${file} has \`${text}\` ${pieces.length - 1} times. Mend bench/switches.ts.`);
  writeFileSync(file, pieces.join(replacement));
}

/**
 * Has a function return something else.
 * @param plain an expression, in which `first` is the function's first argument
 * @param bundled whether the work runs the bundle's copy of the function
 */
const instead =
  (module: string, name: string, plain: string, bundled = true) =>
  (src: string): void => {
    const cli = join(src, 'cli');
    const file = bundled ? bundleFile(cli) : join(src, `${module}.js`);
    edit(file, `function ${name}(`, `function ${name}(first) { return ${plain}; } function ${name}Unused(`);
    if (bundled) saveCodeCache(cli);
  };

/** Puts back the modules that the build has replaced with small bundles. */
function unbundleEntries(src: string): void {
  for (const module of ['cli/main', 'cli/commands/synth']) {
    const source = readFileSync(join(ROOT, 'src', `${module}.ts`), 'utf8');
    writeFileSync(join(src, `${module}.js`), transformSync(source, { loader: 'ts', format: 'cjs' }).code);
  }
}

/** One character beyond Latin-1 is enough to make V8 keep the whole source at two bytes a character. */
function widenBundle(src: string): void {
  const cli = join(src, 'cli');
  edit(join(cli, 'bundle.js'), "'latin1'", "'utf8'");
  appendFileSync(bundleFile(cli), '// …');
  saveCodeCache(cli);
}

function indentCrds(src: string): void {
  const folder = join(src, '../imports/crds');
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, 'utf8')), null, 4));
}

const STRINGIFY = `require('yaml').stringify(first, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 })`;

export const FAST_PATHS: readonly FastPath[] = [
  { name: 'The bundle with its code cache', work: 'start', switchOff: (src) => rmSync(bundleFile(join(src, 'cli'))) },
  { name: 'The code cache alone', work: 'start', switchOff: (src) => rmSync(cacheFile(join(src, 'cli'))) },
  { name: "Bundling the command's entry points", work: 'start', switchOff: unbundleEntries },
  { name: 'Keeping the bundle in ASCII', work: 'start', switchOff: widenBundle },
  { name: 'Shipping CRDs without indents', work: 'start', switchOff: indentCrds },
  {
    name: "Loading cdk8s's YAML library late",
    work: 'app',
    switchOff: instead('cli/app/loader', 'deferringYaml', 'first()', false),
  },
  {
    name: "Starting tsx's thread late",
    work: 'app',
    switchOff: instead('cli/app/typescript', 'beforeFirstImport', 'first()', false),
  },
  {
    name: 'Keeping tsx off known CommonJS files',
    work: 'plusApp',
    switchOff: (src) => edit(join(src, 'cli/app/typescript.js'), 'COMMON_JS.test(file)', 'false'),
  },
  {
    name: 'The YAML emitter',
    work: 'tenants',
    respells: true,
    switchOff: instead('synth/yaml/emit', 'toYaml', STRINGIFY),
  },
  {
    name: "The emitter's memory of earlier text",
    work: 'tenants',
    switchOff: instead('synth/yaml/emit', 'remembered', 'first'),
  },
  {
    name: 'Shared tenant rendering',
    work: 'tenants',
    switchOff: instead('components/base/stencil', 'fromStencil', 'undefined'),
  },
  {
    name: 'Sharing equal parts of objects',
    work: 'tenants',
    switchOff: instead('serializer/shared', 'isShared', 'false'),
  },
  {
    name: "Reading cdk8s's private metadata",
    work: 'tenants',
    switchOff: instead('tree/cdk8s-internals', 'metadataState', 'undefined'),
  },
  {
    name: "Turning off V8's inlining",
    work: 'tenants',
    switchOff: (src) => edit(join(src, 'cli/bundle.js'), '--no-turbo-inlining', '--turbo-inlining'),
  },
  {
    name: 'Reusing the parts of the tenant before',
    work: 'unlike',
    switchOff: instead('components/base/likeness', 'likeTheLast', 'undefined'),
  },
  {
    name: 'Remembering the pieces of charts',
    work: 'charts',
    switchOff: instead('synth/helm/memo', 'recall', 'undefined'),
  },
  {
    name: 'The YAML reader',
    work: 'checkYaml',
    switchOff: instead('readers/yaml-simple', 'readSimpleYaml', 'undefined', false),
  },
  {
    name: 'The JSON reader',
    work: 'checkJson',
    switchOff: instead('readers/json-simple', 'readSimpleJson', 'undefined', false),
  },
];

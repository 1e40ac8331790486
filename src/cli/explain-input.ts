/** What `umbrella explain` reads: a stack, as `synth` does, or manifests, as `check` does. */
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { effectiveModel } from '../checks/effective/model';
import { inputsOfPlans, type NamedInput } from '../checks/explain/explanation';
import { Inventory } from '../checks/inventory';
import { mention, namespaceOf } from '../checks/lib/fields';
import { TRAFFIC_POLICIES } from '../checks/lib/gateway-controllers';
import { GATEWAY, ROUTES } from '../checks/lib/kinds';
import { type Finding, UmbrellaError } from '../core/finding';
import { displayName } from '../core/manifest';
import { readSets } from './check-sets';
import { type Io, printFindings } from './io';
import { APP, findIn } from './source-files';

export interface Explainable {
  readonly inputs: readonly NamedInput[];
  /** False when part of it could not be read or is given twice, so that a route or a policy may be missing. */
  readonly complete: boolean;
}

async function readStack(source: string | undefined, io: Io, version?: string): Promise<Explainable> {
  if (version) throw new UmbrellaError('--kuadrant is for manifests\n  A stack states its release with `version`.');
  // Loading a stack takes cdk8s, which manifests do not need.
  const { loadPlans } = require('./source') as typeof import('./source');
  const plans = await loadPlans(source, io, { required: true });
  for (const { warnings } of plans) printFindings(io, warnings);
  return { inputs: inputsOfPlans(plans), complete: true };
}

/** Objects that are given twice with different contents. The model sees only the first. */
function conflictsIn(input: Inventory): Finding[] {
  return [GATEWAY, ...ROUTES, ...TRAFFIC_POLICIES].flatMap((kind) =>
    input.ofKind(kind).flatMap((subject): Finding[] => {
      const { manifest, location } = subject;
      const first = input.find(kind, namespaceOf(subject), manifest.metadata.name) ?? subject;
      if (isDeepStrictEqual(first.manifest.spec, manifest.spec)) return [];
      const message = `differs from ${mention(first)}, which is the one explained here`;
      const remedy = 'Pass only the manifests that are applied together.';
      return [
        { check: 'duplicate-object', severity: 'error', location, object: displayName(manifest), message, remedy },
      ];
    }),
  );
}

const isFolder = (path: string, io: Io): boolean =>
  statSync(resolve(io.cwd, path), { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Whether its name shows it to be a stack: an app, or a folder with a stack file or an app in it. */
const namesStack = (path: string, io: Io): boolean =>
  path !== '' && (isFolder(path, io) ? findIn(path, io) !== undefined : APP.test(path));

async function readManifestPaths(paths: readonly string[], io: Io, version?: string): Promise<Explainable> {
  const [first = ''] = paths;
  const { sets, findings, files } = await readSets(paths, io);
  if (sets.every(({ objects }) => objects.length === 0) && !files.sawList) {
    if (paths.length === 1 && first !== '-' && !isFolder(first, io)) return readStack(first, io, version);
    printFindings(io, findings);
    throw new UmbrellaError(`there is no stack and no Kubernetes object in ${paths.join(', ')}`);
  }
  printFindings(io, findings);
  // A root is named from within its PATH, so that it has the same name in another checkout.
  const nameOf = (root?: string): string => {
    if (root === undefined) return 'other files';
    return paths.length > 1 ? root : relative(resolve(io.cwd, first), resolve(io.cwd, root)) || '.';
  };
  const inputs = sets.map(({ root, objects }) => ({
    name: sets.length > 1 ? nameOf(root) : undefined,
    input: new Inventory(objects, { version }),
  }));
  return { inputs, complete: findings.length === 0 };
}

export async function readExplainable(paths: readonly string[], io: Io, version?: string): Promise<Explainable> {
  const stack = paths.find((path) => namesStack(path, io));
  if (stack !== undefined && paths.length > 1) throw new UmbrellaError(`${stack}: a stack must be the only SOURCE`);
  const found = await (paths.length === 0 || stack
    ? readStack(stack, io, version)
    : readManifestPaths(paths, io, version));
  if (
    found.inputs.every(({ input }) => effectiveModel(input).attachments.size + effectiveModel(input).targets.size === 0)
  ) {
    io.stderr.write(`note: there is no route and no policy in ${paths.join(', ') || 'the stack'}\n`);
  }
  const unclear = found.inputs.flatMap(({ input }) => conflictsIn(input));
  printFindings(io, unclear);
  return { inputs: found.inputs, complete: found.complete && unclear.length === 0 };
}

/** Builds a Kustomize folder with the real program, since no library gives the same result. */
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { OptionsError } from '../core/finding';
import { dig, isRecord } from '../core/manifest';
import { MAX_TEXT_BYTES, readText } from './text';
import { readYaml } from './yaml-document';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const PROGRAMS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/** The fields of a Kustomization, or of a transformer's configuration, whose values Kustomize loads. */
const LOADED = new Set([
  ...['resources', 'bases', 'components', 'crds', 'configurations', 'generators', 'transformers', 'validators'],
  ...['patchesStrategicMerge', 'path', 'paths', 'files', 'envs', 'env', 'targetFilePath'],
]);
/** The fields that name the configurations of transformers, which can load files of their own. */
const PLUGINS = ['generators', 'transformers', 'validators'];
const REMOTE = /^([^=\s]+=)?(git::|(https?|ssh|file):\/\/|[\w.-]+@[\w.-]+[:/]|github\.com[:/])\S*$/i;

/** Why a folder was not built: no program on PATH, something to fetch, or a fault that Kustomize reported. */
export type KustomizeFailure = 'no-program' | 'remote' | 'failed';

export class KustomizeError extends OptionsError {
  constructor(
    readonly reason: KustomizeFailure,
    file: string,
    message: string,
    remedy: string,
  ) {
    super([{ check: 'options', severity: 'error', location: { file }, message, remedy }]);
  }
}

/** The path of a folder's Kustomization, if it has one. Flux's objects of that kind are often saved under the same name. */
export function kustomizationIn(folder: string): string | undefined {
  if (!isFolder(folder)) return undefined;
  // By the listing, since a file system may ignore letter case.
  const name = readdirSync(folder).find((entry) => FILE_NAMES.includes(entry));
  const file = name && join(folder, name);
  if (!file || isFolder(file)) return undefined;
  return /^["']?apiVersion["']?: *["']?[\w.]*toolkit\.fluxcd\.io\//m.test(readText(file)) ? undefined : file;
}

/**
 * What `kustomize build` prints for a folder, or else `kubectl kustomize`. Nothing is fetched, and no plugin runs.
 * @throws KustomizeError
 */
export function buildKustomization(folder: string, env: NodeJS.ProcessEnv = process.env): string {
  const file = kustomizationIn(folder) ?? folder;
  refuseRemote(folder, new Set());
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  for (const [program, verb] of PROGRAMS) {
    // An absolute path is never taken for a flag or a repository.
    const { error, status, stdout, stderr } = spawnSync(program, [verb, resolve(folder)], {
      env: { ...env, GIT_ALLOW_PROTOCOL: 'none' },
      encoding: 'utf8',
      maxBuffer: MAX_TEXT_BYTES,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT') continue;
    if (status === 0 && !error) return stdout;
    const cause = error?.message ?? withoutAliases(stderr.replace(/^# Warning.*\n|^error: /gim, '').trim());
    const remedy = `Mend it until \`${program} ${verb}\` builds the folder with no flags, or use the output of your own build.`;
    throw new KustomizeError('failed', file, `${program} cannot build it: ${cause.replace(/\s*\n\s*/g, ' ')}`, remedy);
  }
  const message = 'needs kustomize or kubectl, and neither is on PATH';
  throw new KustomizeError('no-program', file, message, 'Install one of them, or use the output of `kustomize build`.');
}

/** Go's parser quotes an unknown alias, which may be a password that starts with an asterisk. */
const withoutAliases = (message: string): string =>
  message.replace(/unknown anchor \S+ referenced/g, 'a value starts with "*", and no anchor has that name');

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** Kustomize has no switch that keeps it off the network, so what it would load is looked at first. */
function refuseRemote(folder: string, seen: Set<string>): void {
  const file = kustomizationIn(folder);
  if (!file || seen.has(realpathSync(folder))) return;
  seen.add(realpathSync(folder));
  const documents = documentsOf(readText(file));
  const plugins = documents
    .flatMap((document) => PLUGINS.flatMap((field) => dig(document, field)))
    .filter((entry) => typeof entry === 'string')
    .flatMap((entry) => {
      const path = join(folder, entry);
      return documentsOf(existsSync(path) && !isFolder(path) ? readText(path) : entry);
    });
  for (const entry of loadedBy([...documents, ...plugins])) {
    if (REMOTE.test(entry)) {
      const remedy = 'Copy it into your repository with `kustomize localize`, or use the output of `kustomize build`.';
      // A URL may hold a token.
      const shown = entry.replace(/\/\/[^/@]*@/, '//');
      throw new KustomizeError('remote', file, `names ${shown}, and nothing is fetched from the network`, remedy);
    }
    refuseRemote(entry.startsWith('/') ? entry : join(folder, entry), seen);
  }
}

function documentsOf(text: string): unknown[] {
  try {
    return [...readYaml(text, { file: '', asKubectl: true })].map(({ value }) => value);
  } catch (error) {
    // Kustomize reports the fault in its own words.
    if (error instanceof OptionsError) return [];
    throw error;
  }
}

function loadedBy(value: unknown, field = ''): string[] {
  if (typeof value === 'string') return LOADED.has(field) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => loadedBy(item, field));
  if (!isRecord(value)) return [];
  // These hold the user's own keys.
  const own = ['commonAnnotations', 'commonLabels', 'annotations', 'labels', 'pairs', 'helmCharts'];
  return Object.entries(value).flatMap(([key, inner]) => (own.includes(key) ? [] : loadedBy(inner, key)));
}

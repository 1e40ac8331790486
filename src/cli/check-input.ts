import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fields } from '../checks/lib/fields';
import { isBuiltIn } from '../checks/lib/kinds';
import { unreadableInput } from '../checks/rules/unreadable-input';
import type { Subject } from '../core/check';
import { type Finding, UmbrellaError } from '../core/finding';
import { dig, groupOf } from '../core/manifest';
import { readManifests } from '../readers/manifests';
import { decodeText, EncodingError, fileErrorText, readText } from '../readers/text';
import type { Io } from './io';
import { kustomizeInputs } from './kustomize-inputs';

const STDIN = '<stdin>';
const MOST_PER_FILE = 20;
const NOT_MANIFESTS =
  'If this is a stack file, run `umbrella synth`, which checks it. A Kubernetes object has apiVersion, kind and metadata.name.';

/** What the files, folders and standard input of `umbrella check` hold. */
export class CheckFiles {
  readonly objects: Subject[] = [];
  readonly bundleFiles: Subject[] = [];
  /** What could not be read. */
  readonly findings: Finding[] = [];
  /** Files and folders that were passed over, since they hold something other than manifests. */
  readonly skipped = new Set<string>();
  /** Whether a List was seen, which may rightly be empty. */
  sawList = false;
  readonly #seen = new Set<string>();
  /** The patches and other inputs of the Kustomizations seen so far. */
  readonly #fragments = new Set<string>();

  constructor(private readonly io: Io) {}

  async read(paths: readonly string[]): Promise<this> {
    for (const path of new Set(paths)) {
      if (path === '') throw new UmbrellaError('PATH is empty\n  Name a file or a folder, or - for standard input.');
      if (path !== '-') this.#visit(path, true);
      else {
        const bytes = await buffer(this.io.stdin);
        this.#read(() => decodeText(bytes, STDIN), STDIN, true);
      }
    }
    return this;
  }

  /** @param named whether the user named it, and it was not merely found in a folder */
  #visit(name: string, named: boolean): void {
    const path = resolve(this.io.cwd, name);
    if (!named && this.#fragments.has(path)) return void this.skipped.add(name);
    const wanted = named || /\.(ya?ml|json)$/i.test(name);
    let entries: string[] | undefined;
    try {
      const stats = statSync(path);
      if (!stats.isDirectory() && !(named || (wanted && stats.isFile()))) return;
      // Links can lead to one file twice, or in a circle.
      const real = stats.isDirectory() || stats.isFile() ? realpathSync(path) : path;
      if (this.#seen.has(real)) return;
      this.#seen.add(real);
      if (stats.isDirectory()) entries = readdirSync(path).sort();
    } catch (error) {
      if (!wanted && (error as NodeJS.ErrnoException).code === 'ENOENT') return;
      throw new UmbrellaError(`${name}: cannot be read: ${fileErrorText(error)}`);
    }
    if (!entries) return this.#read(() => readText(path, { name }), name, named);
    for (const fragment of kustomizeInputs(path, entries)) this.#fragments.add(fragment);
    for (const entry of entries) {
      if (entry.startsWith('.') || entry === 'node_modules') continue;
      if (entry === 'templates' && existsSync(join(path, 'Chart.yaml'))) this.skipped.add(join(name, entry));
      else this.#visit(join(name, entry), false);
    }
  }

  #read(text: () => string, file: string, named: boolean): void {
    try {
      this.#parse(text(), file, named);
    } catch (error) {
      if (!(error instanceof EncodingError)) throw error;
      this.findings.push({ ...error.finding, check: unreadableInput.id });
    }
  }

  #parse(text: string, file: string, named: boolean): void {
    const faults: Finding[] = [];
    const others: Finding[] = [];
    const onOther = (value: unknown, finding: Finding): void => {
      const { apiVersion, kind, metadata, dependencies, properties } = fields(value);
      if (
        !apiVersion &&
        Array.isArray(dependencies ?? properties) &&
        /^(dependencies|properties)\./.test(basename(file))
      ) {
        const manifest = { apiVersion: '', kind: 'Bundle file', metadata: { name: basename(file) }, spec: value };
        this.bundleFiles.push({ manifest, location: finding.location });
      } else if (isForKustomize(value)) this.skipped.add(file);
      else if ([apiVersion, kind, metadata].filter(Boolean).length > 1 && (named || !isToolConfig(value)))
        faults.push(finding);
      else others.push(finding);
    };
    const found = readManifests(text, file, { onOther, onUnreadable: (finding) => faults.push(finding) });
    this.sawList ||= /kind"?:\s*"?\w*List\b/.test(text);
    for (const object of found) {
      if (isForKustomize(object.manifest)) this.skipped.add(file);
      else this.objects.push(object);
    }

    // Such as a tsconfig.json with comments.
    const foreign = !named && /\.json$/i.test(file) && !/apiVersion|"kind"/.test(text);
    // Beside objects, anything else is a piece of one, as a stray `---` leaves it.
    const stray = found.length > 0 ? others : named ? others.map((other) => ({ ...other, remedy: NOT_MANIFESTS })) : [];
    const all = foreign ? [] : [...faults, ...stray];
    if (all.length === 0 && faults.length + others.length > 0) this.skipped.add(file);
    all.sort((a, b) => (a.location.line ?? 0) - (b.location.line ?? 0));
    for (const finding of all.slice(0, MOST_PER_FILE)) this.findings.push({ ...finding, check: unreadableInput.id });
  }
}

/** A Kustomization, or an object that is marked as never going to a cluster. */
function isForKustomize(value: unknown): boolean {
  return (
    String(dig(value, 'apiVersion')).startsWith('kustomize.config.k8s.io/') ||
    dig(value, 'metadata', 'annotations', 'config.kubernetes.io/local-config') === 'true'
  );
}

/** The settings of kind, kubeadm, kuttl and the like have a kind, but neither metadata nor a spec. */
function isToolConfig(value: unknown): boolean {
  const { apiVersion, kind, metadata, spec } = fields(value);
  if (typeof apiVersion !== 'string' || metadata !== undefined || spec !== undefined) return false;
  return kind === 'Config' || !(isBuiltIn(groupOf(apiVersion)) || /(^|\.)kuadrant\.io\//.test(apiVersion));
}

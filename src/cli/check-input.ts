import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fields } from '../checks/lib/fields';
import { isBuiltIn } from '../checks/lib/kinds';
import { unreadableInput } from '../checks/rules/unreadable-input';
import type { Subject } from '../core/check';
import { type Finding, UmbrellaError } from '../core/finding';
import { dig, groupOf } from '../core/manifest';
import { readManifests } from '../readers/manifests';
import { looksLikeObject, withSpelling } from '../readers/meant-as-object';
import { decodeText, EncodingError, fileErrorText, readText } from '../readers/text';
import { isTemplate, RENDER } from './check-templates';
import type { Io } from './io';
import { type KustomizeInputs, kustomizeInputs } from './kustomize-inputs';

const STDIN = '<stdin>';
const MOST_PER_FILE = 20;
const NOT_MANIFESTS =
  'If this is a stack file, run `umbrella synth`, which checks it. A Kubernetes object has apiVersion, kind and metadata.name.';

/** What the files, folders and standard input of `umbrella check` hold, as they are written. */
export class CheckFiles {
  readonly objects: Subject[] = [];
  readonly bundleFiles: Subject[] = [];
  /** What could not be read. */
  readonly findings: Finding[] = [];
  /** Files and folders that were passed over, since they hold something other than manifests. */
  readonly skipped = new Set<string>();
  /** The commands that would render the templates that were passed over. */
  readonly templates = new Set<string>();
  /** The user's Kustomizations in the folders, by the absolute path of their own folder. */
  readonly kustomizations = new Map<string, KustomizeInputs>();
  /** The paths that the user gave, as findings spell them. */
  readonly named = new Set<string>([STDIN]);
  /** Whether a List was seen, which may rightly be empty. */
  sawList = false;
  /** By real path, the objects of each file that has been read. A folder has none. */
  readonly #seen = new Map<string, readonly Subject[]>();
  /** The patches and other inputs of the Kustomizations seen so far. */
  readonly #fragments = new Set<string>();

  constructor(private readonly io: Io) {}

  async read(paths: readonly string[]): Promise<this> {
    for (const path of new Set(paths)) {
      if (path === '') throw new UmbrellaError('PATH is empty\n  Name a file or a folder, or - for standard input.');
      this.named.add(path);
      if (path !== '-') this.#visit(path, true);
      else {
        const bytes = await buffer(this.io.stdin);
        this.#read(() => decodeText(bytes, STDIN), STDIN, true);
      }
    }
    return this;
  }

  /** What findings call a path that a Kustomization leads to. */
  nameOf(path: string): string {
    return [...this.named].some(isAbsolute) ? path : relative(this.io.cwd, path) || '.';
  }

  /** The objects of a file that a Kustomization takes in, which may lie outside the folders that were read. */
  objectsIn(path: string): readonly Subject[] {
    this.#visit(this.nameOf(path), true);
    return this.#seen.get(realpathSync.native(path)) ?? [];
  }

  /** @param named whether the user named it, and it was not merely found in a folder */
  #visit(name: string, named: boolean): void {
    const path = resolve(this.io.cwd, name);
    if (!named && this.#fragments.has(path)) return void this.skipped.add(name);
    const wanted = named || /\.(ya?ml|json)$/i.test(name);
    let entries: string[] | undefined;
    let real: string;
    try {
      const stats = statSync(path);
      if (!stats.isDirectory() && !(named || (wanted && stats.isFile()))) return;
      // Links can lead to one file twice, or in a circle.
      real = stats.isDirectory() || stats.isFile() ? realpathSync.native(path) : path;
      if (this.#seen.has(real)) return;
      this.#seen.set(real, []);
      if (stats.isDirectory()) entries = readdirSync(path).sort();
    } catch (error) {
      if (!wanted && (error as NodeJS.ErrnoException).code === 'ENOENT') return;
      throw new UmbrellaError(`${name}: cannot be read: ${fileErrorText(error)}`);
    }
    if (!entries) {
      const before = this.objects.length;
      this.#read(() => readText(path, { name }), name, named);
      return void this.#seen.set(real, this.objects.slice(before));
    }
    const inputs = kustomizeInputs(path);
    if (inputs && !(inputs.generated && inputs.plain)) this.kustomizations.set(path, inputs);
    for (const fragment of inputs?.fragments ?? []) this.#fragments.add(fragment);
    for (const entry of entries) {
      if (entry.startsWith('.') || entry === 'node_modules') continue;
      if (entry === 'templates' && existsSync(join(path, 'Chart.yaml'))) this.templates.add(RENDER.chart(name));
      else this.#visit(join(name, entry), false);
    }
  }

  /** Notes that a file was passed over, unless it is a Kustomization, which is built. */
  #skip(file: string): void {
    if (this.kustomizations.get(resolve(this.io.cwd, file, '..'))?.file !== resolve(this.io.cwd, file))
      this.skipped.add(file);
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
      const { apiVersion, dependencies, properties } = fields(value);
      if (
        !apiVersion &&
        Array.isArray(dependencies ?? properties) &&
        /^(dependencies|properties)\./.test(basename(file))
      ) {
        const manifest = { apiVersion: '', kind: 'Bundle file', metadata: { name: basename(file) }, spec: value };
        this.bundleFiles.push({ manifest, location: finding.location });
      } else if (isForKustomize(value)) this.#skip(file);
      else if (looksLikeObject(value) && (named || !isToolConfig(value))) faults.push(withSpelling(finding, value));
      else others.push(finding);
    };
    const found = readManifests(text, file, { onOther, onUnreadable: (finding) => faults.push(finding) });
    if (!named && isTemplate(text, faults)) return void this.templates.add(RENDER.other(file));
    this.sawList ||= /kind"?:\s*"?\w*List\b/.test(text);
    for (const object of found) {
      if (object.manifest.apiVersion === 'template.openshift.io/v1' && object.manifest.kind === 'Template')
        this.templates.add(RENDER.openShift(file));
      if (isForKustomize(object.manifest)) this.#skip(file);
      else this.objects.push(object);
    }

    // Such as a tsconfig.json with comments.
    const foreign = !named && /\.json$/i.test(file) && !/apiVersion|"kind"/i.test(text);
    // Beside objects, anything else is a piece of one, as a stray `---` leaves it.
    const stray = found.length > 0 ? others : named ? others.map((other) => ({ ...other, remedy: NOT_MANIFESTS })) : [];
    const all = foreign ? [] : [...faults, ...stray];
    if (all.length === 0 && faults.length + others.length > 0) this.#skip(file);
    all.sort((a, b) => (a.location.line ?? 0) - (b.location.line ?? 0));
    const severity = !named && isOtherYaml(text) ? 'warning' : 'error';
    for (const finding of all.slice(0, MOST_PER_FILE))
      this.findings.push({ ...finding, severity, check: unreadableInput.id });
  }
}

/** Whether a text, even one that cannot be parsed, is plainly something else: it has several keys, and none of an object's. */
function isOtherYaml(text: string): boolean {
  return !/api.?version|\b(kind|metadata|spec)\b/i.test(text) && (text.match(/^[\w-]+:/gm)?.length ?? 0) > 1;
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

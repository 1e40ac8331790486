import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { unreadableInput } from '../checks/rules/unreadable-input';
import type { Subject } from '../core/check';
import { type Finding, OptionsError, UmbrellaError } from '../core/finding';
import { isRecord } from '../core/manifest';
import { readManifests } from '../core/read-manifests';
import { decodeText, fileProblem, readText } from '../core/text';
import type { Io } from './io';

const STDIN = '<stdin>';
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

  constructor(private readonly io: Io) {}

  async read(paths: readonly string[]): Promise<this> {
    for (const path of new Set(paths)) {
      if (path === '') throw new UmbrellaError('PATH is empty\n  Name a file or a folder, or - for standard input.');
      if (path !== '-') this.#visit(path, true);
      else {
        const bytes = await buffer(this.io.stdin);
        this.#parse(() => decodeText(bytes, STDIN), STDIN, true);
      }
    }
    return this;
  }

  /** @param named whether the user named it, and it was not merely found in a folder */
  #visit(name: string, named: boolean): void {
    const path = resolve(this.io.cwd, name);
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
      throw new UmbrellaError(`${name}: cannot be read: ${fileProblem(error)}`);
    }
    if (!entries) return this.#parse(() => readText(path, { name }), name, named);
    for (const entry of entries) {
      if (entry.startsWith('.') || entry === 'node_modules') continue;
      if (entry === 'templates' && existsSync(join(path, 'Chart.yaml'))) this.skipped.add(join(name, entry));
      else this.#visit(join(name, entry), false);
    }
  }

  #parse(read: () => string, file: string, named: boolean): void {
    const refuse = (finding: Finding): void => void this.findings.push({ ...finding, check: unreadableInput.id });
    const onOther = (value: unknown, finding: Finding): void => {
      const { apiVersion, kind, metadata, dependencies, properties } = isRecord(value)
        ? value
        : ({} as Record<string, unknown>);
      if (
        !apiVersion &&
        Array.isArray(dependencies ?? properties) &&
        /^(dependencies|properties)\./.test(basename(file))
      ) {
        const manifest = { apiVersion: '', kind: 'Bundle file', metadata: { name: basename(file) }, spec: value };
        this.bundleFiles.push({ manifest, location: finding.location });
      } else if (isKustomization(apiVersion)) this.skipped.add(file);
      else if ([apiVersion, kind, metadata].filter(Boolean).length > 1) refuse(finding);
      else if (named) refuse({ ...finding, remedy: NOT_MANIFESTS });
      else this.skipped.add(file);
    };
    try {
      const text = read();
      this.sawList ||= /kind"?:\s*"?\w*List\b/.test(text);
      for (const object of readManifests(text, file, { onOther })) {
        if (isKustomization(object.manifest.apiVersion)) this.skipped.add(file);
        else this.objects.push(object);
      }
    } catch (error) {
      if (!(error instanceof OptionsError)) throw error;
      error.findings.forEach(refuse);
    }
  }
}

const isKustomization = (apiVersion: unknown): boolean => String(apiVersion).startsWith('kustomize.config.k8s.io/');

import { execFileSync } from 'node:child_process';
import { ApiObject, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { parseAllDocuments } from 'yaml';
import type { Finding } from '../../src/core/finding';
import { identityOf } from '../../src/core/manifest';
import { setPhase } from '../../src/tree/marks';
import type { Phase } from '../../src/core/phase';
import type { Plan } from '../../src/core/plan';
import { FORMATS, type FormatName } from '../../src/synth/formats';
import type { Writer } from '../../src/synth/writer';

export type Files = Record<string, string>;

export const GITOPS = { repoUrl: 'https://git.example.com/platform.git', path: 'clusters/prod', revision: 'main' };
/** CRDs are most of the output and slow to parse, so only the tests that are about them have them. */
export const LEAN = { crds: { enabled: false }, gitops: GITOPS };
export const tenants = (...names: string[]) => ({ trustee: { tenants: names.map((name) => ({ name })) } });
/** Every component, and tenants whose names could be taken for something else. */
export const EVERYTHING = {
  gitops: GITOPS,
  mcpGateway: { enabled: true },
  trustee: { operator: { enabled: true }, ...tenants('tenant-a', 'kustomization', '123').trustee },
};

export function filesOf(format: FormatName, plan: Plan, folder = '', warnings: Finding[] = []): Files {
  const write: Writer = FORMATS[format].load();
  const files = [
    ...write(plan, {
      folder,
      templates: () => [],
      exposure: () => ({ options: [], manifests: new Map() }),
      warn: (finding) => warnings.push(finding),
    }),
  ];
  expect(new Set(files.map(([path]) => path)).size).toBe(files.length);
  return Object.fromEntries(files);
}

export function documents(text: string | undefined): any[] {
  if (text === undefined) throw new Error('There is no such file.');
  return parseAllDocuments(text, { version: '1.1' })
    .map((document) => document.toJS())
    .filter(Boolean);
}

/** The documents of every file whose path matches. */
export function documentsIn(files: Files, path: RegExp): any[] {
  return Object.keys(files)
    .filter((name) => path.test(name))
    .flatMap((name) => documents(files[name]));
}

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
}

/** The paths that were added, removed or changed. */
export function changed(before: Files, after: Files): string[] {
  return Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    .sort();
}

/** Objects by identity, as JSON would carry them, less the labels and annotations that match. */
export function unmarked(manifests: readonly any[], marks = /^$/): Record<string, any> {
  const result: Record<string, any> = {};
  for (const manifest of JSON.parse(JSON.stringify(manifests))) {
    for (const field of ['labels', 'annotations']) {
      const entries = Object.entries(manifest.metadata[field] ?? {}).filter(([key]) => !marks.test(key));
      manifest.metadata[field] = Object.fromEntries(entries);
    }
    if (result[identityOf(manifest)]) throw new Error(`${identityOf(manifest)} is there twice.`);
    result[identityOf(manifest)] = manifest;
  }
  return result;
}

export const manifests = (plan: Plan): any[] => plan.objects.map(({ manifest }) => manifest);

export function output(program: string, args: string[], cwd?: string, input?: string): string {
  return execFileSync(program, args, { cwd, input, encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' });
}

/** Adds a user's own object, by default in the namespace `apps`. */
export function add(scope: Construct, type: string, name: string, more: any = {}, phase?: Phase): void {
  const [apiVersion = '', kind = ''] = type.split(' ');
  const chart = scope.node.tryFindChild('mine') ?? new Chart(scope, 'mine');
  const metadata = { name, namespace: 'apps', ...more.metadata };
  const object = new ApiObject(chart, `${kind}-${name}`, { apiVersion, kind, ...more, metadata });
  if (phase !== undefined) setPhase(object, phase);
}

/** The body of a Deployment or StatefulSet whose pod has these fields. */
export function workload(app: string, pod: object = {}, more: object = {}): object {
  const spec = { containers: [{ name: app, image: `registry.example.com/${app}:1` }], ...pod };
  return { spec: { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } }, spec }, ...more } };
}

export const policy = (kind: string, name: string) => ({
  spec: { targetRef: { group: 'gateway.networking.k8s.io', kind, name } },
});

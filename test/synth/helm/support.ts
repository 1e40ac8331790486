import { join } from 'node:path';
import { App } from 'cdk8s';
import { parse } from 'yaml';
import { KuadrantStack, type KuadrantStackProps } from '../../../src';
import { isRecord } from '../../../src/core/manifest';
import { FORMATS } from '../../../src/synth/formats';
import { buildPlans } from '../../../src/synth/plan';
import { render } from '../../../src/synth/render';
import { scratch } from '../../support/cli';
import { run, type RunResult } from '../../support/processes';

export const HELMS = ['helm', 'helm3'];
export const NAMESPACE = 'kuadrant-system';
export const SLOW = 900_000;
/** `UMBRELLA_RUNS=10` tries ten times the cases, and `UMBRELLA_SEED` tries others. */
export const RUNS = Number(process.env.UMBRELLA_RUNS ?? 1);
export const SEED = Number(process.env.UMBRELLA_SEED ?? 5);

export type Extend = (stack: KuadrantStack, app: App) => void;

export function filesOf(options: KuadrantStackProps = {}, extend?: Extend): Record<string, string> {
  const app = new App();
  const stack = new KuadrantStack(app, 'kuadrant', options);
  extend?.(stack, app);
  return Object.fromEntries(render({ apps: [app], plans: buildPlans(app) }, FORMATS.helm, () => undefined));
}

/** The folder of a stack's charts. */
export const chartsOf = (...args: Parameters<typeof filesOf>): string => scratch(filesOf(...args));

/** JSON is YAML, but for the characters that YAML forbids. */
export const valuesText = (values: unknown): string =>
  JSON.stringify(values).replace(/[\x7f-\x9f\u2028\u2029\ufeff]/g, (char) => {
    return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });

const parsed = new Map<string, any>();

export function documentsOf(text: string): any[] {
  return text
    .split(/^---\n/m)
    .map((document) => {
      if (!parsed.has(document)) parsed.set(document, parse(document));
      return parsed.get(document);
    })
    .filter(Boolean)
    .flatMap((object) => (object.kind === 'List' ? object.items : [object]));
}

export function tryTemplate(helm: string, chart: string, values: unknown, ...args: string[]): Promise<RunResult> {
  const all = ['template', 'release', chart, '--namespace', NAMESPACE, '--values', '-', ...args];
  return run(helm, all, { input: valuesText(values), allowFailure: true });
}

export async function template(...args: Parameters<typeof tryTemplate>): Promise<any[]> {
  const { status, stdout, stderr } = await tryTemplate(...args);
  if (status !== 0) throw new Error(`${args[0]} refused ${valuesText(args[2])}:\n${stderr}`);
  return documentsOf(stdout);
}

/** What both Kuadrant charts come to. */
export async function templateBoth(helm: string, folder: string, values: unknown, ...args: string[]): Promise<any[]> {
  const charts = ['kuadrant', 'kuadrant-instance'].map((chart) => template(helm, join(folder, chart), values, ...args));
  return (await Promise.all(charts)).flat();
}

/** Objects by identity, less what the law leaves out: a checksum's value, and the namespace that a release is in. */
export function comparable(objects: readonly any[], namespace = NAMESPACE): Record<string, unknown> {
  const kept = objects.filter(
    ({ kind, metadata }) => kind !== 'Namespace' || ![NAMESPACE, namespace].includes(metadata.name),
  );
  const blank = (key: string, value: unknown) => (/checksum/.test(key) ? 'any' : value);
  const entries = kept.map((object) => [
    `${object.kind} ${object.metadata.namespace ?? ''}/${object.metadata.name}`,
    JSON.parse(JSON.stringify(object), blank),
  ]);
  expect(new Set(entries.map(([key]) => key)).size).toBe(entries.length);
  return Object.fromEntries(entries);
}

/** Helm's rules: maps merge by key, null deletes, and anything else replaces. */
export function mergeOver(base: unknown, values: unknown): any {
  if (!isRecord(values)) return values;
  const merged: Record<string, unknown> = { ...(isRecord(base) && base) };
  for (const [key, value] of Object.entries(values)) {
    if (value === null) delete merged[key];
    else merged[key] = mergeOver(merged[key], value);
  }
  return merged;
}

export const AWKWARD = [
  ...['', ' ', 'true', 'no', 'null', '~', '0', '007', '0x1F', '1e3', '1.10', '12:30', '2001-01-01', '-', '---', '<<'],
  ...['{{ .Values.x }}', '{{{', '}}', '{{- /* */ -}}', '`', '%s %d%%', '$(HOME) $$', 'a: b', '# c', '[1]', '{a}', '*a'],
  ...['"quoted"', "it's", 'back\\slash\\n', '<b>&</b>', ' padded ', 'tab\there', 'grüß 世界 🙂', 'x'.repeat(90) + ' y'],
  ...['two\nlines', 'ends\n', 'ends twice\n\n', '\nstarts', '  indented\nblock\n', 'a\n---\nb\n', 'crlf\r\n', 'a \n b'],
];

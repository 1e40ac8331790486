/** What umbrella is measured against. The tenants' peers are made from its own output, so they never fall behind it. */
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsed } from './outputs';

/** A kind of tenant entry. */
export interface Shape {
  /** The entry, with each of its strings made by `text`. */
  readonly entry: (text: (field: string) => string) => object;
  /** For each of those strings: where it is in the entry `$t`, in a Go template and in JavaScript. */
  readonly fields: Readonly<Record<string, readonly [go: string, js: string]>>;
}

export const NAME_ONLY: Shape = {
  entry: (text) => ({ name: text('tenant') }),
  fields: { tenant: ['$t.name', '$t.name'] },
};

export const OWN_SETTINGS: Shape = {
  entry: (text) => ({
    name: text('tenant'),
    labels: { team: text('team') },
    access: { groups: [text('group')] },
    https: { dnsNames: [text('host')] },
    secrets: [{ name: text('secret'), keys: [text('key')] }],
  }),
  fields: {
    ...NAME_ONLY.fields,
    team: ['$t.labels.team', '$t.labels.team'],
    group: ['first $t.access.groups', '$t.access.groups[0]'],
    host: ['first $t.https.dnsNames', '$t.https.dnsNames[0]'],
    secret: ['(first $t.secrets).name', '$t.secrets[0].name'],
    key: ['first (first $t.secrets).keys', '$t.secrets[0].keys[0]'],
  },
};

export const entries = (count: number, shape: Shape): object[] =>
  Array.from({ length: count }, (_, index) => shape.entry((field) => `${field}-${index}`));

/** Only tenants, so that every side makes the same objects. The stack file is Helm's values file too. */
export const stackOf = (tenants: readonly object[]): object => ({
  kuadrantOperator: { enabled: false },
  trustee: { tenants },
});

/** Stands for a field in the one tenant that the peers are made from. */
export const placeholder = (field: string): string => `qq${field}qq`;
const PLACEHOLDERS = /qq([a-z]+?)qq/g;

function newChart(folder: string, name: string): string {
  mkdirSync(join(folder, 'templates'), { recursive: true });
  writeFileSync(join(folder, 'Chart.yaml'), `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
  return join(folder, 'templates');
}

/** The cheapest chart for the job: one `range` over fixed text, with no helpers, conditions or values schema. */
export function writeLoopingChart(folder: string, documents: readonly string[], { fields }: Shape): void {
  const body = documents
    .map((document) => `---\n${document}\n`)
    .join('')
    .replaceAll('{{', '{{ "{{" }}')
    .replace(PLACEHOLDERS, (_, field: string) => `{{ ${fields[field]?.[0]} }}`);
  const template = `{{- range $t := .Values.trustee.tenants }}\n${body}{{- end }}\n`;
  writeFileSync(join(newChart(folder, 'tenants'), 'tenants.yaml'), template);
}

/** An app of unmodified cdk8s, with a `Chart` of plain `ApiObject`s for each tenant: `node FILE TENANTS.json OUT`. */
export function writeStockApp(file: string, documents: readonly string[], { fields }: Shape): void {
  const objects = JSON.stringify(documents.map(parsed), null, 2).replace(
    PLACEHOLDERS,
    (_, field: string) => `" + ${fields[field]?.[1]} + "`,
  );
  const app = `const { ApiObject, App, Chart } = require(${JSON.stringify(require.resolve('cdk8s'))});
const objectsOf = ($t) => ${objects};
const app = new App({ outdir: process.argv[3] });
for (const tenant of require(process.argv[2]).trustee.tenants) {
  const chart = new Chart(app, tenant.name);
  objectsOf(tenant).forEach((object, index) => new ApiObject(chart, 'object-' + index, object));
}
app.synth();
`;
  writeFileSync(file, app);
}

const UPSTREAM_PARTS = [
  'rendered/kuadrant-1.5.2.yaml',
  ...['kuadrant', 'authorino', 'limitador', 'dns'].map((name) => `crds/${name}-operator`),
];

/**
 * The path of upstream's kuadrant-operator chart, or undefined if `source` does not hold it.
 * @param source the chart itself, or a folder with its manifests and CRDs, from which one is assembled in `folder`
 */
export function upstreamChart(source: string, folder: string): string | undefined {
  if (existsSync(source.endsWith('.tgz') ? source : join(source, 'Chart.yaml'))) return source;
  if (!UPSTREAM_PARTS.every((part) => existsSync(join(source, part)))) return undefined;
  const templates = newChart(folder, 'kuadrant-operator');
  for (const part of UPSTREAM_PARTS) cpSync(join(source, part), join(templates, part), { recursive: true });
  return folder;
}

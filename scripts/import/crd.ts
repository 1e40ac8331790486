import type { Api, ApiVersion } from '../../src/apis/api';
import type { Schema } from '../../src/apis/schema';

const OURS = new Set(['title', 'x-lifecycle', 'x-expected', 'x-default', 'x-recursive']);

/** A schema without the keywords that only this project knows. */
function openApi(schema: Schema): Schema {
  const { properties, items, additionalProperties } = schema;
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => !OURS.has(keyword))),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, openApi(field)])),
    }),
    ...(items && { items: openApi(items) }),
    ...(additionalProperties && { additionalProperties: openApi(additionalProperties) }),
  };
}

function crdVersion({ name, schema, columns, deprecationWarning, retired }: ApiVersion, storage: boolean): object {
  return {
    name,
    served: !retired,
    storage,
    ...(deprecationWarning && { deprecated: true, deprecationWarning }),
    additionalPrinterColumns: columns,
    subresources: { status: {} },
    schema: { openAPIV3Schema: openApi(schema) },
  };
}

export function servedVersions({ versions }: Api): ApiVersion[] {
  return versions.filter(({ retired }) => !retired);
}

export function crdName({ plural, group }: Api): string {
  return `${plural}.${group}`;
}

/** The text of an API's CRD file. */
export function crdFile(api: Api): string {
  const { group, kind, plural, shortNames, labels, versions } = api;
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdName(api), labels },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      scope: 'Namespaced',
      versions: versions.map((version) => crdVersion(version, version === servedVersions(api)[0])),
    },
  };
  return `${JSON.stringify(crd, null, 1)}\n`;
}

/** The text of the module that lists the CRDs and loads them. */
export function crdIndex(declared: readonly Api[]): string {
  const apis = declared.toSorted((a, b) => a.kind.localeCompare(b.kind, 'en'));
  const targeting = declared.flatMap(({ group, kind, target }) =>
    target ? [`  { group: '${group}', kind: '${kind}', target: '${target}' },`] : [],
  );
  const entries = apis.map((api) => {
    const versions = servedVersions(api)
      .map(({ name }) => `'${name}'`)
      .join(', ');
    return `  { name: '${crdName(api)}', group: '${api.group}', kind: '${api.kind}', versions: [${versions}] },`;
  });
  const loaders = apis.map((api) => `  ['${crdName(api)}', () => require('./crds/${crdName(api)}.json')],`);
  return `/* eslint-disable @typescript-eslint/no-require-imports */
import type { Manifest } from '../src/core/manifest';

/** What is known of a CRD without loading it. All of them are namespaced. */
export interface CrdEntry {
  /** Such as \`authpolicies.kuadrant.io\`. */
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  /** The served versions. */
  readonly versions: readonly string[];
}

/** Every CRD that this package defines. */
export const CRDS: readonly CrdEntry[] = [
${entries.join('\n')}
];

/** The kinds that have a \`spec.targetRef\`, each with the kind of Gateway API that it means by default. */
export const TARGETING: readonly { readonly group: string; readonly kind: string; readonly target: string }[] = [
${targeting.join('\n')}
];

const LOADERS = new Map<string, () => Manifest>([
${loaders.join('\n')}
]);

/** A CRD by name, read on first use. Every caller gets the same object, so copy it before changing it. */
export function loadCrd(name: string): Manifest {
  const load = LOADERS.get(name);
  if (!load) throw new Error(\`There is no CRD named \${name}. The CRDs are: \${[...LOADERS.keys()].join(', ')}.\`);
  return load();
}
`;
}

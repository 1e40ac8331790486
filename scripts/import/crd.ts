import type { Api, ApiVersion } from '../../src/apis/api';
import { serialize } from '../../src/serializer';
import type { Earlier, Schema } from '../../src/apis/schema';
import { atLeast, VERSIONS } from '../../src/core/releases';

const OURS = new Set(['title', 'x-lifecycle', 'x-before', 'x-expected', 'x-default', 'x-recursive']);

function asOf<T>(release: string, today: T, earlier: Earlier<T> | undefined): T {
  return earlier && !atLeast(release, earlier.release) ? { ...today, ...earlier.was } : today;
}

/** A schema as a release has it, without the keywords that only this project knows. */
function openApi(declared: Schema, release: string): Schema {
  const schema = asOf(release, declared, declared['x-before']);
  const { properties, items, additionalProperties } = schema;
  const fields = Object.entries(properties ?? {}).filter(([, field]) =>
    atLeast(release, field['x-lifecycle']?.addedIn ?? release),
  );
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => !OURS.has(keyword))),
    ...(properties && {
      properties: Object.fromEntries(fields.map(([name, field]) => [name, openApi(field, release)])),
    }),
    ...(items && { items: openApi(items, release) }),
    ...(additionalProperties && { additionalProperties: openApi(additionalProperties, release) }),
  };
}

function crdVersion(version: ApiVersion, storage: boolean, release: string): object {
  const { name, schema, columns, deprecationWarning, retired } = asOf(release, version, version.before);
  return {
    name,
    served: !retired,
    storage,
    ...(deprecationWarning && { deprecated: true, deprecationWarning }),
    additionalPrinterColumns: columns,
    subresources: { status: {} },
    schema: { openAPIV3Schema: openApi(schema, release) },
  };
}

export function servedVersions({ versions }: Api): ApiVersion[] {
  return versions.filter(({ retired }) => !retired);
}

export function crdName({ plural, group }: Api): string {
  return `${plural}.${group}`;
}

function crdText(api: Api, release: string): string {
  const { group, kind, plural, shortNames, labels, versions } = api;
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdName(api), labels },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      scope: 'Namespaced',
      versions: versions.map((version) => crdVersion(version, version === servedVersions(api)[0], release)),
    },
  };
  // Serialized here, so that no synthesis has to copy it to sort its keys.
  return `${JSON.stringify(serialize(crd), null, 1)}\n`;
}

/** One form of a CRD. All but the newest say `until` which release they held. */
interface CrdFile {
  readonly path: string;
  readonly text: string;
  readonly until?: string;
}

/** A file for each form that an API's CRD has had in the built-in releases, oldest first. */
export function crdFiles(api: Api): CrdFile[] {
  const releases = VERSIONS.filter((release) => atLeast(release, api.addedIn ?? release));
  const texts = releases.map((release) => crdText(api, release));
  return texts.flatMap((text, index) => {
    if (text === texts[index + 1]) return [];
    const until = releases[index + 1];
    return { path: `crds/${crdName(api)}${until ? `.before-${until}` : ''}.json`, text, until };
  });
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
    const added = api.addedIn ? `, addedIn: '${api.addedIn}'` : '';
    return `  { name: '${crdName(api)}', group: '${api.group}', kind: '${api.kind}', versions: [${versions}]${added} },`;
  });
  const loaders = apis.map((api) => {
    const forms = crdFiles(api).map(
      ({ path, until }) => `    { ${until ? `until: '${until}', ` : ''}load: () => require('./${path}') },\n`,
    );
    return `  ['${crdName(api)}', [\n${forms.join('')}  ]],`;
  });
  return `/* eslint-disable @typescript-eslint/no-require-imports */
import type { Manifest } from '../src/core/manifest';
import { atLeast, DEFAULT_VERSION } from '../src/core/releases';

/** What is known of a CRD without loading it. All of them are namespaced. */
export interface CrdEntry {
  /** Such as \`authpolicies.kuadrant.io\`. */
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  /** The served versions. */
  readonly versions: readonly string[];
  /** The release of Kuadrant that brought it, if an older one is built in. */
  readonly addedIn?: string;
}

/** Every CRD that this package defines. */
export const CRDS: readonly CrdEntry[] = [
${entries.join('\n')}
];

/** The kinds that have a \`spec.targetRef\`, each with the kind of Gateway API that it means by default. */
export const TARGETING: readonly { readonly group: string; readonly kind: string; readonly target: string }[] = [
${targeting.join('\n')}
];

/** The forms that each CRD has had, oldest first. */
const LOADERS = new Map<string, readonly { readonly until?: string; readonly load: () => Manifest }[]>([
${loaders.join('\n')}
]);

/**
 * A CRD by name, as a release of Kuadrant has it. It is read on first use. Every caller gets the same object, as do
 * all the releases in which it is the same, so copy it before changing it.
 */
export function loadCrd(name: string, release = DEFAULT_VERSION): Manifest {
  const load = LOADERS.get(name)?.find(({ until }) => !until || !atLeast(release, until))?.load;
  if (!load) throw new Error(\`There is no CRD named \${name}. The CRDs are: \${[...LOADERS.keys()].join(', ')}.\`);
  return load();
}
`;
}

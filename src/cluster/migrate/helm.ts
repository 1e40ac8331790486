import { gunzipSync, gzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { UmbrellaError } from '../../core/finding';
import { displayName, identityOf, isRecord, type Manifest } from '../../core/manifest';
import { groupBy, some } from '../collections';
import { isOurs, union } from '../ownership/fields';
import { isWorkload } from '../rollout/health';
import {
  CLAIM,
  CONFIG_MAP,
  CRD,
  DIGEST_ANNOTATION,
  INVENTORY_ANNOTATION,
  is,
  isCustom,
  label,
  type Live,
  NAMESPACE,
  ref,
  RELEASE_ANNOTATION,
  SECRET,
  textAt,
} from '../objects';
import type { Session } from '../session';
import type { Survey } from '../rollout/survey';

/** A Helm release whose records list objects of the stack. */
export interface HelmRelease {
  readonly name: string;
  readonly namespace: string;
  /** The Secrets or ConfigMaps, one for each revision, that have to be rewritten. */
  readonly records: readonly Live[];
  /** What `helm uninstall` deletes afterwards. */
  readonly remaining: readonly Manifest[];
}

type Stored = Record<string, unknown> & { manifest?: string };

function decode(record: Live): Stored | undefined {
  try {
    const text = textAt(record, 'data', 'release') ?? '';
    const bytes = Buffer.from(is(record, SECRET) ? Buffer.from(text, 'base64').toString() : text, 'base64');
    return JSON.parse((bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString()) as Stored;
  } catch {
    // What Helm cannot read either, it cannot act on.
    return undefined;
  }
}

function encode(record: Live, release: Stored): string {
  const text = gzipSync(JSON.stringify(release)).toString('base64');
  return is(record, SECRET) ? btoa(text) : text;
}

/** Enough of a document to tell which object it is. Parsing all of a CRD would take a second. */
function headOf(document: string): Manifest | undefined {
  const head = document.match(/^(apiVersion|kind|metadata):.*(\r?\n([ \t#].*|))*/gm)?.join('\n');
  for (const text of [head, document]) {
    try {
      const value: unknown = parse(text ?? '', { uniqueKeys: false, logLevel: 'error' });
      if (isRecord(value) && value.apiVersion && textAt(value, 'metadata', 'name')) return value as Manifest;
    } catch {
      continue;
    }
  }
  return undefined;
}

const documentsOf = (manifest: string): { text: string; object?: Manifest }[] =>
  manifest.split(/^(?=---[ \t]*\r?$)/m).map((text) => ({ text, object: headOf(text) }));

/**
 * A release's manifest without the given objects, or undefined if it has none of them. CRDs and namespaces go too,
 * since deleting either takes along much that is not the release's.
 */
export function without(manifest: string, namespace: string, adopted: ReadonlySet<string>): string | undefined {
  const isAdopted = (object: Manifest) =>
    [object.metadata.namespace ?? namespace, undefined].some((place) =>
      adopted.has(identityOf(ref(object, object.metadata.name, place))),
    );
  const documents = documentsOf(manifest);
  if (!documents.some(({ object }) => object && isAdopted(object))) return undefined;
  return documents
    .filter(({ object }) => !object || !(isAdopted(object) || is(object, CRD, NAMESPACE)))
    .map(({ text }) => text)
    .join('');
}

/** What to say of a release that `helm uninstall` would take more from than old permissions and Services. */
export function warningAbout({ name, namespace, remaining }: HelmRelease): string | undefined {
  const valuable = remaining.filter(
    (each) => isCustom(each) || isWorkload(each) || is(each, SECRET, CLAIM, CRD, NAMESPACE),
  );
  if (valuable.length === 0) return undefined;
  return `The Helm release ${namespace}/${name} also holds what the stack does not: ${some(valuable.map(displayName), 20)}.\n  Uninstalling it deletes these. To keep one, add it to the stack and run migrate again first.`;
}

/** A Namespace does not count: a release that holds only that is none of our business. */
function adoptedKeys({ items }: Survey): Set<string> {
  return new Set(items.filter(({ manifest }) => !is(manifest, NAMESPACE)).map(({ key }) => key));
}

/** `helm uninstall` goes by the stored manifest alone, so the live objects' annotations cannot tell which releases matter. */
export async function findReleases({ cluster }: Session, survey: Survey): Promise<HelmRelease[]> {
  const adopted = adoptedKeys(survey);
  const all = [
    ...(await cluster.list(SECRET, { labelSelector: 'owner=helm' })),
    ...(await cluster.list(CONFIG_MAP, { labelSelector: 'owner=helm' })),
  ];
  const releases: HelmRelease[] = [];
  for (const revisions of groupBy(all, (record) => `${record.metadata.namespace}/${label(record, 'name')}`).values()) {
    revisions.sort((a, b) => Number(label(a, 'version')) - Number(label(b, 'version')));
    const latest = revisions.at(-1) as Live;
    const [name = '', namespace = ''] = [label(latest, 'name'), latest.metadata.namespace];
    const stripped = revisions.map((record) => without(decode(record)?.manifest ?? '', namespace, adopted));
    const records = revisions.filter((_, index) => stripped[index] !== undefined);
    if (records.length === 0) continue;
    if (/^pending|^uninstalling/.test(label(latest, 'status') ?? '')) {
      throw new UmbrellaError(
        `The Helm release ${namespace}/${name} is ${label(latest, 'status')}.\n  Let Helm finish, or roll the release back, then run this again.`,
        1,
      );
    }
    const remaining = documentsOf(stripped.at(-1) ?? decode(latest)?.manifest ?? '').flatMap(
      ({ object }) => object ?? [],
    );
    releases.push({ name, namespace, records, remaining });
  }
  return releases;
}

/** Takes our objects out of every revision, so that neither an uninstall nor a rollback of the release touches them. */
export async function disarm(
  { cluster, progress }: Session,
  survey: Survey,
  { name, namespace, records }: HelmRelease,
): Promise<void> {
  const adopted = adoptedKeys(survey);
  for (const record of records) {
    await cluster.edit(record, (live) => {
      const stored = decode(live);
      const manifest = without(stored?.manifest ?? '', namespace, adopted);
      return manifest === undefined ? undefined : { data: { release: encode(live, { ...stored, manifest }) } };
    });
  }
  progress.done(`took the stack's objects out of the Helm release ${namespace}/${name}`);
}

/** Gives our fields to Helm and takes our marks off, so that `helm install --take-ownership` meets no conflict. */
export async function handOverToHelm({ cluster }: Session, { items }: Survey): Promise<void> {
  const annotations = { [INVENTORY_ANNOTATION]: null, [DIGEST_ANNOTATION]: null, [RELEASE_ANNOTATION]: null };
  for (const { manifest, action } of items) {
    if (action === 'leave' && !is(manifest, CRD)) continue;
    await cluster.edit(manifest, ({ metadata: { managedFields = [] } }) => {
      const ours = managedFields.find(isOurs);
      if (!ours) return undefined;
      const helms = managedFields.find(({ manager, operation }) => manager === 'helm' && operation === 'Apply');
      const merged = { ...ours, manager: 'helm', fieldsV1: union(ours.fieldsV1, helms?.fieldsV1 ?? {}) };
      return {
        metadata: {
          annotations,
          managedFields: [merged, ...managedFields.filter((entry) => entry !== ours && entry !== helms)],
        },
      };
    });
  }
}

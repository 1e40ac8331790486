import { groupOf, isRecord } from '../../core/manifest';
import { type Fields, fields, items } from '../lib/fields';
import { parseTime } from '../lib/go';
import { asName, isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName } from '../lib/names';
import { nearest } from '../lib/nearest';
import { type Fault, quote } from './fault';

/** The most bytes that an object's annotations may hold together. */
export const ANNOTATION_LIMIT = 262_144;

type Shape = readonly [expected: string, test: (value: unknown) => boolean];
const STRING: Shape = ['a string', (value) => typeof value === 'string'];
const INTEGER: Shape = ['an integer', Number.isInteger];
const MAPPING: Shape = ['a mapping', isRecord];
const LIST: Shape = ['a list', Array.isArray];
const TIME: Shape = ['an RFC 3339 time', (value) => typeof value === 'string' && parseTime(value) !== undefined];

const FIELDS = new Map<string, Shape>(
  Object.entries({
    name: STRING,
    generateName: STRING,
    namespace: STRING,
    labels: MAPPING,
    annotations: MAPPING,
    finalizers: LIST,
    ownerReferences: LIST,
    managedFields: LIST,
    uid: STRING,
    selfLink: STRING,
    resourceVersion: STRING,
    generation: INTEGER,
    creationTimestamp: TIME,
    deletionTimestamp: TIME,
    deletionGracePeriodSeconds: INTEGER,
  }),
);

const CHARACTERS = 'that start and end with a letter or digit';
const SUBDOMAIN: Shape = [
  `at most 253 lower-case letters, digits, dashes and dots ${CHARACTERS}`,
  (name) => isDnsSubdomain(name as string),
];
const LABEL: Shape = [
  `at most 63 lower-case letters, digits and dashes ${CHARACTERS}`,
  (name) => isDnsLabel(name as string),
];
const SEGMENT: Shape = ['a name with no / or %', (name) => !/^\.\.?$|[/%]/.test(name as string)];
const VALUE = `at most 63 letters, digits, dashes, underscores and dots ${CHARACTERS}`;

/** The core kinds whose names are known to be subdomains. Others, such as an Event, are looser. */
const CORE = new Set(
  'ConfigMap Secret ServiceAccount Pod PersistentVolumeClaim PersistentVolume ResourceQuota LimitRange'.split(' '),
);

function nameShape(apiVersion: string, kind: string, custom: boolean): Shape {
  if (custom) return SUBDOMAIN;
  const group = groupOf(apiVersion);
  if (group === '' && kind === 'Namespace') return LABEL;
  if (group === '' && kind === 'Service') {
    return [`${LABEL[0]}, with a letter first`, (name) => LABEL[1](name) && !/^\d/.test(name as string)];
  }
  if (group === 'batch' && kind === 'CronJob') {
    return [SUBDOMAIN[0].replace('253', '52'), (name) => SUBDOMAIN[1](name) && (name as string).length <= 52];
  }
  return (group === '' && CORE.has(kind)) || group === 'apps' || group === 'batch' ? SUBDOMAIN : SEGMENT;
}

const BAD_KEY = `the key must be an optional domain and a slash, then ${VALUE}`;

/** By valid key, a valid value that it last had. A large stack repeats a few labels many thousand times in a row. */
const lastGood = new Map<string, string>();

function isKey(key: string): boolean {
  if (lastGood.has(key)) return true;
  if (!isQualifiedName(key)) return false;
  if (lastGood.size < 1000) lastGood.set(key, '');
  return true;
}

function notText(value: unknown): Omit<Fault, 'field'> {
  return { message: `must be a string, not ${quote(value)}`, remedy: 'Put the value in quotes.' };
}

/** What is wrong with the labels at a path. */
export function labelFaults(labels: Fields, path: Fault['field'], faults: Fault[]): void {
  for (const key in labels) {
    const value = labels[key] ?? '';
    if (lastGood.get(key) === value) continue;
    if (!isKey(key)) faults.push({ field: [...path, key], message: BAD_KEY });
    if (typeof value !== 'string') faults.push({ field: [...path, key], ...notText(value) });
    else if (!isLabelValue(value)) faults.push({ field: [...path, key], message: `${quote(value)} must be ${VALUE}` });
    else if (lastGood.has(key)) lastGood.set(key, value);
  }
}

/** What is wrong with the annotations at a path. */
export function annotationFaults(annotations: Fields, path: Fault['field'], faults: Fault[]): void {
  let size = 0;
  for (const key in annotations) {
    const value = annotations[key] ?? '';
    if (!isKey(key) && !isKey(key.toLowerCase())) faults.push({ field: [...path, key], message: BAD_KEY });
    if (typeof value === 'string') size += key.length + Buffer.byteLength(value);
    else faults.push({ field: [...path, key], ...notText(value) });
  }
  if (size > ANNOTATION_LIMIT)
    faults.push({ field: path, message: `hold ${size} bytes, and the most is ${ANNOTATION_LIMIT}` });
}

const OWNER_NAMES = ['apiVersion', 'kind', 'name', 'uid'];
const OWNER_FLAGS = ['controller', 'blockOwnerDeletion'];

function ownerFaults(owners: readonly unknown[], faults: Fault[]): void {
  const field = ['metadata', 'ownerReferences'];
  owners.map(fields).forEach((owner, index) => {
    for (const key of new Set([...OWNER_NAMES, ...Object.keys(owner)])) {
      const value = owner[key];
      const add = (message: string): unknown => faults.push({ field: [...field, index, key], message });
      if (OWNER_FLAGS.includes(key)) {
        if (typeof (value ?? true) !== 'boolean') add(`must be true or false, not ${quote(value)}`);
      } else if (!OWNER_NAMES.includes(key)) add('unknown field');
      else if (typeof value !== 'string' || !value) add('is required, as a string');
    }
  });
  if (owners.filter((owner) => fields(owner).controller === true).length > 1) {
    faults.push({ field, message: 'only one owner can be the controller' });
  }
}

const LABELS = ['metadata', 'labels'];
const ANNOTATIONS = ['metadata', 'annotations'];

/** What the metadata belongs to: a custom resource, a kind that may have looser names, or an object inside another. */
export type Holder = 'custom' | 'other' | 'embedded';

/** Adds the API server's objections to an object's metadata. */
export function metadataFaults(object: Fields, holder: Holder, faults: Fault[]): void {
  const metadata = fields(object.metadata);
  const add = (key: string, message: string, remedy?: string): unknown =>
    faults.push({ field: ['metadata', key], message, remedy });
  for (const key in metadata) {
    const shape = FIELDS.get(key);
    const value = metadata[key];
    if (!shape) {
      const meant = nearest(
        key,
        [...FIELDS.keys()].filter((name) => !(name in metadata)),
      );
      add(
        key,
        'unknown field',
        meant ? `Did you mean ${meant}?` : 'Remove it, or move it to the level where it belongs.',
      );
    } else if (value != null && !shape[1](value)) add(key, `must be ${shape[0]}, not ${quote(value)}`);
  }

  const { name, generateName, namespace, finalizers, ownerReferences } = metadata;
  const [expected, isName] =
    holder === 'embedded' ? SEGMENT : nameShape(String(object.apiVersion), String(object.kind), holder === 'custom');
  // Reading a file gives an object that has only `generateName` that as its name.
  if (typeof name === 'string' && name && name !== generateName && !isName(name))
    add('name', `${quote(name)} must be ${expected}`);
  if (typeof generateName === 'string' && generateName && !isName(asName(generateName))) {
    add('generateName', `${quote(generateName)} must be ${expected}`);
  }
  if ((name ?? '') === '' && !generateName && holder !== 'embedded') add('name', 'is required');
  if (typeof namespace === 'string' && namespace && !isDnsLabel(namespace)) {
    add('namespace', `${quote(namespace)} must be ${LABEL[0]}`);
  }
  labelFaults(fields(metadata.labels), LABELS, faults);
  annotationFaults(fields(metadata.annotations), ANNOTATIONS, faults);
  for (const finalizer of items(finalizers)) {
    if (typeof finalizer === 'string' && isQualifiedName(finalizer)) continue;
    add('finalizers', `${quote(finalizer)} must be a domain and a slash, then ${VALUE}`);
  }
  if (items(finalizers).includes('orphan') && items(finalizers).includes('foregroundDeletion')) {
    add('finalizers', 'orphan and foregroundDeletion exclude each other');
  }
  if (ownerReferences) ownerFaults(items(ownerReferences), faults);
}

import { isRecord } from '../core/manifest';
import { readManifests } from '../readers/manifests';

/** Any other field counts as values, since a misspelt `stringData` holds them too. */
const WITHOUT_VALUES = ['apiVersion', 'kind', 'metadata', 'type', 'immutable'];
const NAMES_SECRET = /\bkind["']?\s*:\s*["']?Secret\b/;

const isFilled = (value: unknown): boolean =>
  value != null && (typeof value !== 'object' || Object.keys(value).length > 0);

function hasValues(secret: Record<string, unknown>): boolean {
  const { metadata, data, stringData } = secret;
  // A reference to a Secret has that kind too, but no metadata.
  if (!isRecord(metadata)) return [data, stringData].some(isFilled);
  const body = Object.entries(secret).flatMap(([key, value]) => (WITHOUT_VALUES.includes(key) ? [] : [value]));
  return [...body, metadata.data, metadata.stringData].some(isFilled);
}

/** The documents of a text, as far as it is YAML or JSON. */
function documentsIn(text: string): object[] {
  const others: unknown[] = [];
  const objects = readManifests(text, '', { onOther: (value) => others.push(value), onUnreadable: () => {} });
  return [...objects.map(({ manifest }) => manifest), ...others.filter(isRecord)];
}

/** Whether there is a Secret with values anywhere in an object: in a template, say, or as text in an annotation. */
export function holdsSecret(value: unknown): boolean {
  if (typeof value === 'string') return NAMES_SECRET.test(value) && documentsIn(value).some(holdsSecret);
  if (Array.isArray(value)) return value.some(holdsSecret);
  if (!isRecord(value)) return false;
  return (value.kind === 'Secret' && hasValues(value)) || Object.values(value).some(holdsSecret);
}

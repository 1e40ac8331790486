import { isDeepStrictEqual } from 'node:util';
import { dig, displayName, groupOf, identityOf, isRecord, type Manifest } from '../../core/manifest';
import { append, qualified, text } from '../lib/fields';
import { nearest } from '../lib/nearest';
import type { StackChange } from './change';

/** Beyond this many removals another question is asked anyway, and comparing all pairs would be slow. */
const COMPARED = 50;
/** These get a new name with each new content, by design. */
const NAMED_BY_CONTENT = ['/ConfigMap', 'batch/Job'];

/** The words that two names share do not count, since team-search and team-legal only follow one convention. */
function areSimilar(one: string, other: string): boolean {
  const apart = (name: string, from: string): string =>
    name
      .split('-')
      .filter((word) => !from.split('-').includes(word))
      .join('');
  const [left, right] = [apart(one, other), apart(other, one)];
  return !left || !right || nearest(left, [right]) !== undefined;
}

/** Each departing tenant with the arriving one whose name is much like its own. */
export function renamedTenants(departed: readonly string[], arrived: readonly string[]): [string, string][] {
  return departed.slice(0, COMPARED).flatMap((name): [string, string][] => {
    const twin = arrived.find((other) => areSimilar(name, other));
    return twin ? [[name, twin]] : [];
  });
}

const typeOf = ({ apiVersion, kind }: Manifest): string => `${groupOf(apiVersion)}/${kind}`;

const HASH = /-c8[0-9a-f]{6}$/;

/** The last construct id in a generated name, which stays when a stack or a chart above it is renamed. */
const lastId = ({ metadata }: Manifest) => metadata.name.replace(HASH, '').split('-').at(-1);

function targetOf(manifest: Manifest): { object: string; section?: string } | undefined {
  const field = (key: string) => text(dig(manifest, 'spec', 'targetRef', key));
  const name = field('name');
  if (!name) return undefined;
  return { object: `${field('kind')} ${qualified(manifest.metadata.namespace, name)}`, section: field('sectionName') };
}

/** What an object says apart from its name, if that is known. A Secret's is in the form that the API server stores. */
function contentOf({ spec, data, stringData }: Manifest): object | undefined {
  const plain = Object.entries(isRecord(stringData) ? stringData : {});
  const encoded = Object.fromEntries(plain.map(([key, value]) => [key, Buffer.from(String(value)).toString('base64')]));
  const content = { ...(isRecord(spec) && spec), ...(isRecord(data) && data), ...encoded };
  return Object.keys(content).length > 0 ? content : undefined;
}

/** Whether `whole` says all that `part` does. A live object also has the API server's defaults. */
function includes(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part)) {
    return Array.isArray(whole) && whole.length === part.length && part.every((it, at) => includes(whole[at], it));
  }
  if (!isRecord(part)) return part === undefined || whole === part;
  return isRecord(whole) && Object.entries(part).every(([key, value]) => includes(whole[key], value));
}

/** @param gone the display names of all that goes. */
function isRenamed(old: Manifest, next: Manifest, gone: ReadonlySet<string>): boolean {
  const [was, is] = [contentOf(old), contentOf(next)];
  if (was && is && includes(was, is)) return true;
  const target = targetOf(old);
  const hasSameTarget = target !== undefined && isDeepStrictEqual(targetOf(next), target);
  // A policy for another target is another policy, unless its target is renamed too.
  if (target && !hasSameTarget && !gone.has(target.object)) return false;
  const isGenerated = [old, next].some(({ metadata }) => HASH.test(metadata.name));
  // Someone wrote both a new name and new content, as when key-2 follows key-1.
  if (was && is && !isGenerated && !target) return false;
  return lastId(next) === lastId(old) || areSimilar(old.metadata.name, next.metadata.name);
}

/**
 * Each of the user's own objects that goes, with the new one that seems to take its place.
 *
 * @param departed the tenants that go. Their objects go with them, and are not renamed.
 */
export function renamedObjects(
  { before, after, removed }: StackChange,
  departed: ReadonlySet<string>,
): [Manifest, Manifest][] {
  const known = new Set(before.map(({ manifest }) => identityOf(manifest)));
  const gone = new Set(removed.map(({ manifest }) => displayName(manifest)));
  const added = new Map<string, Manifest[]>();
  for (const { manifest, component } of after) {
    if (!component && !known.has(identityOf(manifest))) append(added, typeOf(manifest), manifest);
  }
  return removed
    .filter(
      ({ component, tenant, manifest }) =>
        !component && !departed.has(tenant ?? '') && !NAMED_BY_CONTENT.includes(typeOf(manifest)),
    )
    .slice(0, COMPARED)
    .flatMap(({ manifest: old }): [Manifest, Manifest][] => {
      const candidates = added.get(typeOf(old)) ?? [];
      const twin =
        candidates.find(({ metadata }) => metadata.name === old.metadata.name) ??
        candidates.find((next) => isRenamed(old, next, gone));
      return twin ? [[old, twin]] : [];
    });
}

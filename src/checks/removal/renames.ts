import { isDeepStrictEqual } from 'node:util';
import { dig, displayName, groupOf, identityOf, type Manifest } from '../../core/manifest';
import { append, qualified, text } from '../lib/fields';
import { nearest } from '../lib/nearest';
import type { StackChange } from './change';

/** Beyond this many removals another question is asked anyway, and comparing all pairs would be slow. */
const COMPARED = 50;
/** These get a new name with each new content, by design. */
const NAMED_BY_CONTENT = ['/ConfigMap', 'batch/Job'];

/** Each departing tenant with the arriving one whose name is much like its own. */
export function renamedTenants(departed: readonly string[], arrived: readonly string[]): [string, string][] {
  return departed.slice(0, COMPARED).flatMap((name): [string, string][] => {
    const twin = nearest(name, arrived);
    return twin ? [[name, twin]] : [];
  });
}

const typeOf = ({ apiVersion, kind }: Manifest): string => `${groupOf(apiVersion)}/${kind}`;

/** The last construct id in a generated name, which stays when a stack or a chart above it is renamed. */
const lastId = ({ metadata }: Manifest) =>
  metadata.name
    .replace(/-c8[0-9a-f]{6}$/, '')
    .split('-')
    .at(-1);

function targetOf(manifest: Manifest): { object: string; section?: string } | undefined {
  const field = (key: string) => text(dig(manifest, 'spec', 'targetRef', key));
  const name = field('name');
  if (!name) return undefined;
  return { object: `${field('kind')} ${qualified(manifest.metadata.namespace, name)}`, section: field('sectionName') };
}

function hasSameContent(old: Manifest, next: Manifest): boolean {
  return ['spec', 'data', 'stringData'].some((key) => old[key] !== undefined && isDeepStrictEqual(old[key], next[key]));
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
      const target = targetOf(old);
      // A policy for another target is another policy, unless its target is renamed too.
      const retargetable = !target || gone.has(target.object);
      const twin =
        candidates.find(({ metadata }) => metadata.name === old.metadata.name) ??
        candidates.find((next) => (target && isDeepStrictEqual(targetOf(next), target)) || hasSameContent(old, next)) ??
        (retargetable
          ? (candidates.find((next) => lastId(next) === lastId(old)) ??
            candidates.find(({ metadata }) => nearest(old.metadata.name, [metadata.name])))
          : undefined);
      return twin ? [[old, twin]] : [];
    });
}

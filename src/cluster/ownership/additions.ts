import { isDeepStrictEqual } from 'node:util';
import { fieldName } from '../../core/finding';
import { dig, displayName, groupOf, isRecord, type Manifest } from '../../core/manifest';
import type { Cluster } from '../client/cluster';
import { refused } from '../client/transport';
import { inParallel, some } from '../collections';
import { BINDINGS, CRD, type FieldSet, is, isCustom, listAt, type Live, ref, ROLES } from '../objects';
import type { RolloutHooks } from '../rollout';
import { put, tryOut, withoutForeign } from '../rollout/desired';
import { changes, type Item, type Survey } from '../rollout/survey';
import type { Session } from '../session';
import { lastingWriters, needsAdoption } from './adopt';
import { aboutItem, below, descend } from './fields';

type Path = readonly string[];

/** What others have added to one object of the stack. Server-side apply leaves such fields where they are. */
export interface Addition {
  readonly item: Item;
  /** Each leads to a field that the stack lacks, or to a list that holds more than the stack's. */
  readonly paths: readonly Path[];
  /** The field managers that wrote them. */
  readonly writers: readonly string[];
}

/** Whether an object decides who may do what, so that one more field in it can open a door. */
export function controlsAccess(object: Manifest): boolean {
  return is(object, ...ROLES, ...BINDINGS) || /(Policy|Route|^AuthConfig)$/.test(object.kind);
}

function propertyOf(schema: unknown, key: string): unknown {
  return dig(schema, 'properties', key) ?? dig(schema, 'additionalProperties');
}

/** Whether the API server would fill in this very value. It credits such a value to whoever created the object. */
function isDefault(value: unknown, schema: unknown, given: unknown = dig(schema, 'default')): boolean {
  if (!isRecord(value) || !isRecord(given)) return isDeepStrictEqual(value, given);
  return Object.entries(value).every(([key, child]) => isDefault(child, propertyOf(schema, key), given[key]));
}

/** The paths in `actual` that `stated` lacks and one of the sets owns. A set with no members owns all below it. */
function extras(actual: unknown, stated: unknown, sets: readonly FieldSet[], schema: unknown, path: Path): Path[] {
  if (sets.length === 0 || actual == null || (Array.isArray(actual) && actual.length === 0)) return [];
  if (stated == null) return isDefault(actual, schema) ? [] : [path];
  if (Array.isArray(actual) && Array.isArray(stated)) {
    // A list with no keys has one owner, so whoever changes it takes it whole, and an apply takes it back.
    const grown = actual.some((member, index) => {
      const keyed = sets.flatMap((set) => aboutItem(set, member) ?? []);
      return extras(member, stated[index], keyed, dig(schema, 'items'), path).length > 0;
    });
    return grown || actual.length > stated.length ? [path] : [];
  }
  if (!isRecord(actual)) return [];
  return Object.entries(actual).flatMap(([key, child]) =>
    extras(
      child,
      dig(stated, key),
      descend(sets, (set) => below(set, key)),
      propertyOf(schema, key),
      [...path, key],
    ),
  );
}

/** The schema of an object's kind, as far as its defaults go. */
async function schemaOf(cluster: Cluster, object: Manifest): Promise<unknown> {
  if (object.apiVersion === 'networking.k8s.io/v1') {
    const policyTypes = { default: listAt(object, 'spec', 'egress').length > 0 ? ['Ingress', 'Egress'] : ['Ingress'] };
    return { properties: { spec: { properties: { podSelector: { default: {} }, policyTypes } } } };
  }
  if (!isCustom(object))
    return { properties: { roleRef: { properties: { apiGroup: { default: groupOf(object.apiVersion) } } } } };
  const name = `${(await cluster.resource(object))?.plural}.${groupOf(object.apiVersion)}`;
  const crd = await cluster.get(ref(CRD, name)).catch((error: unknown) => {
    if (!refused(error, 403)) throw error;
  });
  const version = listAt(crd, 'spec', 'versions').find((each) => object.apiVersion.endsWith(`/${String(each.name)}`));
  return dig(version, 'schema', 'openAPIV3Schema');
}

function additionTo(item: Item, object: Live, adopting: boolean, schema?: unknown): Addition | undefined {
  const { metadata: _metadata, ...body } = withoutForeign(object, item.foreign);
  // Kubernetes itself fills in the rules of an aggregated role.
  const actual = item.manifest.aggregationRule ? { ...body, rules: undefined } : body;
  // With the record of writers wiped, anything may be anyone's.
  const writers = object.metadata.managedFields?.length
    ? lastingWriters(object, adopting)
    : [{ manager: 'an unknown writer', fieldsV1: {} }];
  const found = writers
    .map(({ manager, fieldsV1 }) => ({ manager, paths: extras(actual, item.manifest, [fieldsV1], schema, []) }))
    .filter(({ paths }) => paths.length > 0);
  if (found.length === 0) return undefined;
  const paths = new Map(found.flatMap((each) => each.paths).map((path) => [JSON.stringify(path), path]));
  return { item, paths: [...paths.values()], writers: [...new Set(found.map(({ manager }) => manager))] };
}

/** What others have added to the stack's policies, routes and roles, and an apply would leave. It only reads. */
export async function findAdditions({ cluster }: Session, { items, inventory }: Survey): Promise<Addition[]> {
  const schemas = new Map<string, Promise<unknown>>();
  const found = await inParallel(
    items.filter(({ manifest }) => controlsAccess(manifest)),
    cluster.concurrency,
    async (item) => {
      const { manifest, live } = item;
      if (!live || live.metadata.deletionTimestamp) return [];
      const adopting = needsAdoption(live, inventory.name);
      // Most objects have nothing to explain, and cost no request.
      if (!additionTo(item, live, adopting)) return [];
      const type = `${manifest.apiVersion} ${manifest.kind}`;
      const schema = (isCustom(manifest) && schemas.get(type)) || schemaOf(cluster, manifest);
      schemas.set(type, schema);
      const applied =
        changes(item) && !item.noDryRun
          ? await tryOut(cluster, manifest, live).catch((error: unknown) => {
              if (refused(error, 400, 403, 404, 422)) return live;
              throw error;
            })
          : live;
      return additionTo(item, applied as Live, adopting, await schema) ?? [];
    },
  );
  return found.flat();
}

/** An addition in words, such as `spec.rules.authentication.guests, added by kubectl-edit`. */
export function describeAddition({ paths, writers }: Addition): string {
  return `${some(paths.map(fieldName), 10)}, added by ${some(writers)}`;
}

/** An object with those fields as the stack has them. `absent` stands in for one that the stack lacks. */
export function reverted<T>(object: T, { item, paths }: Addition, absent?: null): T {
  return paths.reduce((result, path) => put(result, path, dig(item.manifest, ...path) ?? absent) as T, object);
}

/**
 * Removes each addition once its object is applied, since until then the added rule may be the only one that a policy
 * has. That is still before the wait for the policy's health, which the addition may be spoiling.
 */
export function removingHooks({ cluster, progress }: Session, additions: readonly Addition[]): RolloutHooks {
  return {
    async after(items) {
      const keys = new Set(items.map(({ key }) => key));
      for (const addition of additions.filter(({ item }) => keys.has(item.key))) {
        await cluster.edit(addition.item.manifest, () => reverted({}, addition, null));
        progress.done(`removed from ${displayName(addition.item.manifest)}: ${describeAddition(addition)}`);
      }
    },
  };
}

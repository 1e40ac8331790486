/** The shortcuts that rest on how cdk8s works inside. Each is checked, since any release of cdk8s may change that. */
import { isDeepStrictEqual } from 'node:util';
import {
  type ApiObject,
  ApiObjectMetadataDefinition,
  type App,
  ImplicitTokenResolver,
  type IResolver,
  LazyResolver,
  NumberStringUnionResolver,
} from 'cdk8s';

/** By name, since the App may come from another copy of cdk8s. */
const BUILT_IN = new Set([LazyResolver, ImplicitTokenResolver, NumberStringUnionResolver].map(({ name }) => name));

/** The App's resolvers, without those of cdk8s whose work `serialize` does. One that cdk8s adds is run like a user's. */
export function userResolvers(object: ApiObject): IResolver[] {
  const { resolvers } = object.node.root as App;
  let end = resolvers.length;
  // cdk8s appends its own. A user's class of the same name comes before them, and is kept.
  while (end > resolvers.length - BUILT_IN.size && BUILT_IN.has(resolvers[end - 1]?.constructor.name ?? '')) end--;
  return resolvers.slice(0, end);
}

/** The private fields that `addLabel` and its kin write to. */
type MetadataState = Record<
  'labels' | 'annotations' | 'finalizers' | 'ownerReferences' | '_additionalAttributes',
  object
>;

let readable: boolean | undefined;

/**
 * An object's metadata as cdk8s keeps it. Undefined when this cdk8s keeps it in another way, which leaves the public
 * `toJson`. That is slower, since it resolves and copies everything a second time.
 */
export function metadataState(object: ApiObject): MetadataState | undefined {
  readable ??= keepsStateAsExpected(object);
  return readable ? (object.metadata as unknown as MetadataState) : undefined;
}

/** Writes through every public method, and expects to find just that in the private fields. */
function keepsStateAsExpected(apiObject: ApiObject): boolean {
  const owner = { apiVersion: 'v1', kind: 'Pod', name: 'owner', uid: '1' };
  const probe = new ApiObjectMetadataDefinition({ apiObject });
  probe.addLabel('label', 'a');
  probe.addAnnotation('annotation', 'b');
  probe.addFinalizers('finalizer');
  probe.addOwnerReference(owner);
  probe.add('other', 'c');
  const found = Object.entries(probe).filter(([key]) => !['name', 'namespace', 'apiObject'].includes(key));
  return isDeepStrictEqual(Object.fromEntries(found), {
    labels: { label: 'a' },
    annotations: { annotation: 'b' },
    finalizers: ['finalizer'],
    ownerReferences: [owner],
    _additionalAttributes: { other: 'c' },
  });
}

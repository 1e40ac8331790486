import {
  dig,
  type GroupKind,
  groupOf,
  isRecord,
  type Manifest,
  type ManifestMetadata,
  type StringMap,
} from '../core/manifest';

/** The field manager of everything that we apply. */
export const MANAGER = 'umbrella';
/** Names the inventory that an object belongs to. Nothing is ever pruned without it. */
export const INVENTORY_ANNOTATION = 'cdk8s-umbrella/inventory';
/** A hash of the manifest that was last applied. */
export const DIGEST_ANNOTATION = 'cdk8s-umbrella/digest';
/** On a CRD: the release that last wrote it, so that an earlier one does not. */
export const RELEASE_ANNOTATION = 'cdk8s-umbrella/release';

/** An owner, as `metadata.ownerReferences` lists it. */
export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
}

/** A tree of owned fields, in the API server's FieldsV1 format. */
export interface FieldSet {
  readonly [step: string]: FieldSet;
}

/** One writer's entry in `metadata.managedFields`. */
export interface ManagedFields {
  readonly manager: string;
  readonly operation: string;
  readonly apiVersion: string;
  readonly subresource?: string;
  readonly time?: string;
  readonly fieldsType: string;
  readonly fieldsV1: FieldSet;
}

/** An object as the API server returns it. */
export interface Live extends Manifest {
  readonly metadata: ManifestMetadata & {
    readonly uid: string;
    readonly resourceVersion: string;
    readonly creationTimestamp: string;
    readonly deletionTimestamp?: string;
    readonly generation?: number;
    readonly finalizers?: readonly string[];
    readonly ownerReferences?: readonly OwnerReference[];
    readonly managedFields?: readonly ManagedFields[];
  };
}

/** A kind at one version. */
export interface Type {
  readonly apiVersion: string;
  readonly kind: string;
}

const type = (apiVersion: string, kind: string): Type => ({ apiVersion, kind });
const RBAC = 'rbac.authorization.k8s.io/v1';

export const CRD = type('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
export const NAMESPACE = type('v1', 'Namespace');
export const SECRET = type('v1', 'Secret');
export const CONFIG_MAP = type('v1', 'ConfigMap');
export const SERVICE = type('v1', 'Service');
export const SERVICE_ACCOUNT = type('v1', 'ServiceAccount');
export const POD = type('v1', 'Pod');
export const CLAIM = type('v1', 'PersistentVolumeClaim');
export const DEPLOYMENT = type('apps/v1', 'Deployment');
export const REPLICA_SET = type('apps/v1', 'ReplicaSet');
export const LEASE = type('coordination.k8s.io/v1', 'Lease');
export const ROLES = [type(RBAC, 'ClusterRole'), type(RBAC, 'Role')];
export const BINDINGS = [type(RBAC, 'ClusterRoleBinding'), type(RBAC, 'RoleBinding')];
export const CERTIFICATE = type('cert-manager.io/v1', 'Certificate');
/** Deleting one deletes the records at the DNS provider. */
export const DNS_RECORD = type('kuadrant.io/v1alpha1', 'DNSRecord');

/** Whether an object is of one of these kinds, at any version. */
export function is(object: Type, ...types: readonly (Type | GroupKind)[]): boolean {
  return types.some(
    (each) =>
      each.kind === object.kind &&
      ('group' in each ? each.group : groupOf(each.apiVersion)) === groupOf(object.apiVersion),
  );
}

/** Whether a CRD defines its kind. */
export function isCustom({ apiVersion }: Type): boolean {
  const group = groupOf(apiVersion);
  return group.includes('.') && (!group.endsWith('.k8s.io') || group === 'gateway.networking.k8s.io');
}

/** Just enough of an object to address it. */
export function ref({ apiVersion, kind }: Type, name: string, namespace?: string): Manifest {
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } };
}

export function annotation(object: Manifest | undefined, key: string): string | undefined {
  return object?.metadata.annotations?.[key];
}

export function label(object: Manifest | undefined, key: string): string | undefined {
  return object?.metadata.labels?.[key];
}

export function annotate(object: Manifest, annotations: StringMap): Manifest {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

export function textAt(value: unknown, ...path: readonly (string | number)[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function numberAt(value: unknown, ...path: readonly (string | number)[]): number | undefined {
  const found = dig(value, ...path);
  return typeof found === 'number' ? found : undefined;
}

export function listAt(value: unknown, ...path: readonly (string | number)[]): Record<string, unknown>[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found.filter(isRecord) : [];
}

export function mapAt(value: unknown, ...path: readonly (string | number)[]): StringMap {
  const found = dig(value, ...path);
  return isRecord(found) ? (found as StringMap) : {};
}

export function conditionOf(object: Manifest, type: string): Record<string, unknown> | undefined {
  return listAt(object, 'status', 'conditions').find((condition) => condition.type === type);
}

export function ownedBy(object: Live, uid: string): boolean {
  return object.metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}

/** An object without what the API server and controllers keep in it: what a user would write. */
export function asWritten(object: Manifest): Manifest {
  const { status: _status, metadata, ...body } = object;
  const { name, namespace, labels } = metadata;
  const noise =
    /^(cdk8s-umbrella\/(inventory|digest|release)|kubectl\.kubernetes\.io\/last-applied-configuration|deployment\.kubernetes\.io\/revision)$/;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !noise.test(key));
  const { apiVersion, kind, ...rest } = body;
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      ...(namespace && { namespace }),
      ...(labels && { labels }),
      ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }),
    },
    ...rest,
  };
}

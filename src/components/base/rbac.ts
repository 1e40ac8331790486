import type { Part } from '../../tree/definition';
import { Phase } from '../../core/phase';
import type { Opt, Val } from '../../values';
import type { Objects } from './objects';

/** One rule of a Role. */
export interface PolicyRule {
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
  readonly verbs: readonly string[];
}

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const READ = 'get list watch';
export const EDIT = 'get list watch patch update';
export const MANAGE = 'get list watch create patch update delete';
export const STATUS = 'get patch update';

/** A rule from space-separated lists of resources and verbs. */
export function allow(group: string, resources: string, verbs: string): PolicyRule {
  return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}

/** The rules for the `status` and `finalizers` of kinds that a controller reconciles. */
export function reconcile(group: string, resources: string, statusVerbs = STATUS): PolicyRule[] {
  const sub = (suffix: string): string => resources.replace(/\S+/g, `$&/${suffix}`);
  return [allow(group, sub('status'), statusVerbs), allow(group, sub('finalizers'), 'update')];
}

export const EVENTS = allow('', 'events', 'create patch');
export const LEADER_ELECTION: readonly PolicyRule[] = [
  allow('', 'configmaps', MANAGE),
  allow('coordination.k8s.io', 'leases', MANAGE),
  EVENTS,
];

/** A role, and the name of the binding that gives it to a ServiceAccount. */
export interface Grant {
  /** Part of the construct ids, such as `manager`. */
  readonly id: string;
  readonly kind: 'Role' | 'ClusterRole';
  readonly role: Val<string>;
  /** Left out for a role that others bind. */
  readonly binding?: Val<string>;
  readonly rules: readonly PolicyRule[];
  readonly when?: Val<boolean>;
}

/** A ServiceAccount with its roles and bindings. Construct ids start with `prefix`. */
export function account(
  objects: Objects,
  prefix: string,
  name: Val<string>,
  grants: readonly Grant[],
  labels?: Opt<object>,
  imagePullSecrets?: Opt<object>,
): Part[] {
  const apiVersion = `${RBAC_GROUP}/v1`;
  const part = (id: string, sketch: Parameters<Objects['part']>[2]): Part =>
    objects.part(`${prefix}-${id}`, Phase.CONFIG, { labels, ...sketch });
  return [
    part('account', { apiVersion: 'v1', kind: 'ServiceAccount', name, imagePullSecrets }),
    ...grants.flatMap(({ id, kind, role, binding, rules, when }) => [
      part(`${id}-role`, { apiVersion, kind, name: role, rules, when }),
      ...(binding === undefined
        ? []
        : [
            part(`${id}-binding`, {
              apiVersion,
              kind: `${kind}Binding`,
              name: binding,
              roleRef: { apiGroup: RBAC_GROUP, kind, name: role },
              subjects: [{ kind: 'ServiceAccount', name, namespace: objects.namespace }],
              when,
            }),
          ]),
    ]),
  ];
}

/** The two grants of an operator that is named the way kubebuilder names things. */
export function managerGrants(prefix: string, rules: readonly PolicyRule[], election = LEADER_ELECTION): Grant[] {
  const grant = (id: string, kind: Grant['kind'], rules: readonly PolicyRule[]): Grant => ({
    id,
    kind,
    role: `${prefix}-${id}-role`,
    binding: `${prefix}-${id}-rolebinding`,
    rules,
  });
  return [grant('manager', 'ClusterRole', rules), grant('leader-election', 'Role', election)];
}

import { dig, type Manifest } from '../../core/manifest';

/** The rules of one ServiceAccount, as a ClusterServiceVersion lists them. */
export interface Permission {
  readonly serviceAccountName: string;
  readonly rules: readonly unknown[];
}

export interface Permissions {
  readonly permissions: readonly Permission[];
  readonly clusterPermissions: readonly Permission[];
  /** The roles, bindings and ServiceAccounts that OLM makes from those, and that the bundle must not hold as well. */
  readonly absorbed: ReadonlySet<Manifest>;
}

interface Subject {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

const isBinding = ({ kind }: Manifest): boolean => kind === 'RoleBinding' || kind === 'ClusterRoleBinding';
const roleKey = ({ roleRef }: Manifest): string => `${dig(roleRef, 'kind')}/${dig(roleRef, 'name')}`;
const isAggregated = ({ metadata }: Manifest): boolean =>
  Object.keys(metadata.labels ?? {}).some((key) => key.includes('aggregate-to'));

/**
 * Folds the bundle's bindings into permissions. OLM gives the roles that it makes generated names, so a role that is
 * bound by name from elsewhere, or at run time, stays a manifest.
 */
export function foldPermissions(
  bundled: readonly Manifest[],
  outside: readonly Manifest[],
  namespace: string,
): Permissions {
  const byKey = new Map(bundled.map((manifest) => [`${manifest.kind}/${manifest.metadata.name}`, manifest]));
  const rules = { RoleBinding: new Map<string, unknown[]>(), ClusterRoleBinding: new Map<string, unknown[]>() };
  const absorbed = new Set<Manifest>();

  for (const binding of bundled.filter(isBinding)) {
    const role = byKey.get(roleKey(binding));
    const accounts = ((binding.subjects ?? []) as Subject[]).map((subject) =>
      (subject.namespace ?? namespace) === namespace ? byKey.get(`${subject.kind}/${subject.name}`) : undefined,
    );
    if (!role || binding.kind !== `${role.kind}Binding` || !Array.isArray(role.rules) || role.aggregationRule) continue;
    if (accounts.length === 0 || !accounts.every((account) => account !== undefined)) continue;
    const granted = rules[binding.kind as keyof typeof rules];
    for (const { metadata } of accounts)
      granted.set(metadata.name, [...(granted.get(metadata.name) ?? []), ...role.rules]);
    for (const manifest of [binding, ...accounts, ...(isAggregated(role) ? [] : [role])]) absorbed.add(manifest);
  }
  for (const binding of [...bundled, ...outside].filter((manifest) => isBinding(manifest) && !absorbed.has(manifest))) {
    const role = byKey.get(roleKey(binding));
    if (role && (role.kind === 'ClusterRole' || binding.metadata.namespace === namespace)) absorbed.delete(role);
  }

  const list = (granted: Map<string, unknown[]>): Permission[] =>
    [...granted].map(([serviceAccountName, rules]) => ({ serviceAccountName, rules }));
  return { permissions: list(rules.RoleBinding), clusterPermissions: list(rules.ClusterRoleBinding), absorbed };
}

/** Works out the RBAC rules that it takes to manage some objects. */
import { CRDS } from '../../../imports/crds';
import { dig, type GroupKind, groupOf, type Manifest } from '../../core/manifest';

/** One rule of a role. */
export interface Rule {
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
  readonly verbs: readonly string[];
}

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
const MANAGE = 'get list watch create update patch delete';

/** A rule from lists with spaces. */
export function allow(group: string, resources: string, verbs: string): Rule {
  return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}

/** A CRD says its plural. Every other kind is taken to follow English, as nearly all do. */
function pluralOf({ group, kind }: GroupKind, crds: readonly Manifest[]): string {
  const defines = ({ spec }: Manifest) => dig(spec, 'group') === group && dig(spec, 'names', 'kind') === kind;
  const name = crds.find(defines)?.metadata.name ?? CRDS.find((it) => it.group === group && it.kind === kind)?.name;
  if (name) return name.slice(0, name.indexOf('.'));
  if (kind === 'Endpoints') return 'endpoints';
  return `${kind
    .toLowerCase()
    .replace(/(?<=[^aeiou])y$/, 'ie')
    .replace(/(s|x|ch|sh)$/, '$1e')}s`;
}

/** The rule for creating, watching, changing and deleting the objects of a kind. */
export function manage(kind: GroupKind, crds: readonly Manifest[] = []): Rule {
  return allow(kind.group, pluralOf(kind, crds), MANAGE);
}

/**
 * Kubernetes lets an account write a role, or bind one, only if it has that role's permissions itself. So these rules
 * include those of every role among the objects, and name each other role that a binding refers to.
 */
export function rulesFor(objects: readonly Manifest[]): Rule[] {
  const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  const kinds = new Map(objects.map((object) => [`${object.apiVersion} ${object.kind}`, object]));
  const rbac = objects.filter(({ apiVersion }) => groupOf(apiVersion) === RBAC_GROUP);
  const roles = new Set(rbac.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
  const binds = rbac.flatMap(({ roleRef }) => {
    const [kind, name] = [String(dig(roleRef, 'kind')), String(dig(roleRef, 'name'))];
    if (!roleRef || roles.has(`${kind}/${name}`)) return [];
    return { ...allow(RBAC_GROUP, `${kind.toLowerCase()}s`, 'bind'), resourceNames: [name] };
  });
  return [
    ...[...kinds.values()].map(({ apiVersion, kind }) => manage({ group: groupOf(apiVersion), kind }, crds)),
    ...rbac.flatMap(({ rules }) => (Array.isArray(rules) ? (rules as Rule[]) : [])),
    ...binds,
  ];
}

/** The same permissions in few rules and a fixed order: one for each API group and set of verbs. */
export function compact(rules: readonly Rule[]): Rule[] {
  // A target is a group, a resource and a name, where null is any name. A URL has no group.
  type Target = [group: string | null, resource: string, name: string | null];
  const verbsOf = new Map<string, Set<string>>();
  for (const { apiGroups = [], resources = [], resourceNames, nonResourceURLs = [], verbs } of rules) {
    const names = resourceNames?.length ? resourceNames : [null];
    const targets = [
      ...apiGroups.flatMap((group) => resources.flatMap((each) => names.map((name): Target => [group, each, name]))),
      ...nonResourceURLs.map((url): Target => [null, url, null]),
    ];
    for (const key of targets.map((target) => JSON.stringify(target)))
      verbsOf.set(key, new Set([...(verbsOf.get(key) ?? []), ...verbs]));
  }

  const merged = new Map<string, Rule>();
  for (const key of [...verbsOf.keys()].sort()) {
    const [group, resource, name] = JSON.parse(key) as Target;
    const onAny = name === null ? undefined : verbsOf.get(JSON.stringify([group, resource, null]));
    const verbs = [...(verbsOf.get(key) ?? [])].filter((verb) => !onAny?.has(verb)).sort();
    if (verbs.length === 0) continue;
    const shape = JSON.stringify([group, name, verbs]);
    const earlier = merged.get(shape);
    const all = [...(earlier?.resources ?? earlier?.nonResourceURLs ?? []), resource];
    const named = name !== null && { resourceNames: [name] };
    merged.set(
      shape,
      group === null ? { nonResourceURLs: all, verbs } : { apiGroups: [group], resources: all, ...named, verbs },
    );
  }
  return [...merged.values()];
}

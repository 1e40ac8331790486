/** A tenant's options, from an entry of `trustee.tenants` or from a construct's props. */
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { OptionsError } from '../../core/finding';
import { dig } from '../../core/manifest';
import { sharedSchema } from '../../options/schema/shared';
import { plainSubject, type SubjectLike } from '../../policies/auth/kubernetes';
import { MAX_TENANTS, trusteeTenantSchema } from './options';
import { type Cluster, clusterOf, stackOptionsIn } from '../base/cluster';
import { ResolvedOptions, validated } from '../base/resolved-options';
import { addedOperator } from '../trustee-operator/standalone';
import { originIn, withDefaults } from './defaults';

type Options = ResolvedOptions['options'];

/** The settings of a stack that reach a tenant. */
export const SHARED_KEYS = [
  'version',
  'trusteeVersion',
  'containerRegistry',
  'imagePullPolicy',
  'imagePullSecrets',
  'openshift',
  'highAvailability',
  'commonLabels',
  'commonAnnotations',
  'scheduling',
  'monitoring',
  'networkPeers',
] as const;

/** A tenant's options, and its own entry as it was before the defaults were merged in. */
class TenantOptions extends ResolvedOptions {
  constructor(
    stack: StackOptions,
    path: ResolvedOptions['path'],
    readonly entry: object,
    defaults: object | undefined,
    warnings: ResolvedOptions['warnings'] = [],
    /** Those of the defaults that the user wrote. */
    written = defaults,
  ) {
    super(stack, path, withDefaults(defaults, entry), warnings, originIn(written, entry));
  }
}

export function tenantOptions(stack: StackOptions, index: number): ResolvedOptions {
  const { defaults, tenants = [] } = stack.trustee ?? {};
  const resolved = new TenantOptions(stack, ['trustee', 'tenants', index], tenants[index] as object, defaults);
  resolved.reread = () => tenantOptions(stack, index);
  return resolved;
}

const sharedOf = (options: object | undefined): Options =>
  Object.fromEntries(SHARED_KEYS.map((key) => [key, dig(options, key)]).filter(([, value]) => value !== undefined));

const PROPS = {
  ...trusteeTenantSchema,
  properties: { ...trusteeTenantSchema.properties, ...sharedOf(sharedSchema.properties) },
} as typeof trusteeTenantSchema;

const refusal = (tenant: IConstruct, message: string, remedy: string): OptionsError =>
  new OptionsError([{ check: 'options', severity: 'error', location: { path: tenant.node.path }, message, remedy }]);

/** How many tenants the app has constructed itself. */
const constructed = new WeakMap<Cluster, number>();

/** Refuses a tenant that has made its cluster's too many. */
export function checkCount(tenant: IConstruct, verb = 'is'): void {
  const cluster = clusterOf(tenant);
  const total = (constructed.get(cluster) ?? 0) + (cluster.host?.options.trustee?.tenants?.length ?? 0);
  if (total <= MAX_TENANTS) return;
  const message = `${verb} tenant number ${total}, and a stack takes at most ${MAX_TENANTS}`;
  throw refusal(tenant, message, 'Spread the tenants over several stacks.');
}

export const claimOf = (name: string): string => `trustee-tenant/${name}`;

const stacks = new WeakMap<Cluster, Map<string, StackOptions>>();

/** One object for equal settings, so that their tenants can use one stencil. */
function interned(cluster: Cluster, stack: StackOptions): StackOptions {
  const known = stacks.get(cluster) ?? new Map<string, StackOptions>();
  const key = JSON.stringify(stack);
  stacks.set(cluster, known.set(key, known.get(key) ?? stack));
  return known.get(key) as StackOptions;
}

/** Only a tenant below a stack takes its settings, but one beside it must keep out of its namespaces too. */
export function standaloneTenant(tenant: IConstruct, props: object): ResolvedOptions {
  const scope = tenant.node.scope as IConstruct;
  const [own, warnings] = validated<Options>(scope, tenant.node.id, PROPS, props);
  const cluster = clusterOf(scope);
  constructed.set(cluster, (constructed.get(cluster) ?? 0) + 1);
  const inherited = stackOptionsIn(scope);
  const written = inherited?.trustee?.defaults;
  const read = (): ResolvedOptions => {
    checkCount(tenant);
    const { namespace, resourceNamespace, imageDigests, trustee } = cluster.host?.options ?? {};
    const operator = addedOperator(cluster);
    const around = { namespace, resourceNamespace, imageDigests, trustee: { operator: trustee?.operator } };
    const stack = interned(cluster, { ...around, ...sharedOf(inherited), ...sharedOf(own) });
    const resolved = new TenantOptions(
      stack,
      [],
      own,
      { ...(operator && { operator }), ...written },
      warnings,
      written ?? {},
    );
    resolved.reread = read;
    // Whether an operator serves its namespace is open until the app has one.
    if (!operator && !trustee?.operator?.enabled) resolved.provisional = 'mode';
    return resolved;
  };
  return read();
}

/** Adds an item to a list in a tenant's entry, validated as the option is. A refused item leaves no trace. */
export function appendTo(
  tenant: IConstruct,
  resolved: ResolvedOptions,
  [section, key]: readonly [string, string?],
  item: unknown,
  render: () => void,
): void {
  const entry = (resolved as TenantOptions).entry as Record<string, unknown>;
  const withList = (list: unknown[], rest?: unknown): unknown => (key ? { ...(rest as object), [key]: list } : list);
  const listIn = (options: object): unknown[] => (dig(options, section, ...(key ? [key] : [])) ?? []) as unknown[];
  // A list in the options may hold gaps, but a call with nothing to add is a mistake.
  if (item == null) throw refusal(tenant, `was given nothing to add to ${section}`, 'Pass what is to be added.');
  const props = { name: entry.name, [section]: withList([...listIn(resolved.options), item]) };
  const [valid] = validated<Options>(tenant.node.scope as IConstruct, tenant.node.id, PROPS, props);

  const before = entry[section];
  entry[section] = withList(listIn(valid), before);
  try {
    render();
  } catch (error) {
    if (before === undefined) delete entry[section];
    else entry[section] = before;
    throw error;
  }
}

/** The list of `access` that a subject belongs in, and its entry there. */
export function accessEntry(tenant: IConstruct, subject: SubjectLike): [list: string, entry: unknown] {
  const { kind, name, namespace } = plainSubject(subject);
  if (kind === 'ServiceAccount') return ['serviceAccounts', { name, namespace }];
  if (kind === 'User' || kind === 'Group') return [`${kind.toLowerCase()}s`, name];
  const remedy = "Give a cdk8s-plus subject, or one such as { kind: 'User', name: 'alice' }.";
  throw refusal(tenant, 'an administrator must be a User, a Group or a ServiceAccount', remedy);
}

/** A tenant's options, from an entry of `trustee.tenants` or from a construct's props. */
import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import { OptionsError } from '../../core/finding';
import { dig } from '../../core/manifest';
import { DEFAULT_NAMESPACE, sharedSchema } from '../../options/schema/shared';
import { MAX_TENANTS, trusteeTenantSchema } from './options';
import { type Cluster, clusterOf, stackOptionsIn } from '../base/cluster';
import { ResolvedOptions, validated } from '../base/resolved-options';
import { addedOperator } from '../trustee-operator/standalone';
import { originIn, withDefaults } from './defaults';

type Options = ResolvedOptions['options'];

/** The settings of a stack that reach a tenant. */
export const SHARED_KEYS = [
  'version',
  'containerRegistry',
  'imagePullPolicy',
  'imagePullSecrets',
  'openshift',
  'highAvailability',
] as const;

export function tenantOptions(stack: StackOptions, index: number): ResolvedOptions {
  const { defaults, tenants = [] } = stack.trustee ?? {};
  const own = tenants[index];
  return new ResolvedOptions(
    stack,
    ['trustee', 'tenants', index],
    withDefaults(defaults, own),
    [],
    originIn(defaults, own),
  );
}

const sharedOf = (options: object | undefined): Options =>
  Object.fromEntries(SHARED_KEYS.map((key) => [key, dig(options, key)]).filter(([, value]) => value !== undefined));

const PROPS = {
  ...trusteeTenantSchema,
  properties: { ...trusteeTenantSchema.properties, ...sharedOf(sharedSchema.properties) },
} as typeof trusteeTenantSchema;

const refusal = (tenant: IConstruct, message: string, remedy: string): OptionsError =>
  new OptionsError([{ check: 'options', severity: 'error', location: { path: tenant.node.path }, message, remedy }]);

const counts = new WeakMap<Cluster, number>();

function count(tenant: IConstruct, cluster: Cluster): void {
  const total = (counts.get(cluster) ?? cluster.host?.options.trustee?.tenants?.length ?? 0) + 1;
  counts.set(cluster, total);
  if (total <= MAX_TENANTS) return;
  const message = `is tenant number ${total}, and a stack takes at most ${MAX_TENANTS}`;
  throw refusal(tenant, message, 'Spread the tenants over several stacks.');
}

export const claimOf = (name: string): string => `trustee-tenant/${name}`;

/** By app: the tenants, by name, that were made before it had a stack. */
const early = new WeakMap<IConstruct, Map<string, IConstruct>>();

/** Holds an app's first stack to the tenants that were made before it, as they go to its cluster. */
export function adoptEarlierTenants(
  stack: IConstruct,
  { namespace = DEFAULT_NAMESPACE, resourceNamespace }: StackOptions,
): void {
  const tenants = early.get(stack.node.root) ?? new Map<string, IConstruct>();
  early.delete(stack.node.root);
  for (const [name, tenant] of tenants) clusterOf(stack).claim(claimOf(name), tenant);
  const intruder = tenants.get(namespace) ?? tenants.get(resourceNamespace ?? namespace);
  if (intruder)
    throw refusal(
      intruder,
      `is in a namespace of the stack ${stack.node.path}`,
      'Give the tenant a namespace of its own.',
    );
}

const stacks = new WeakMap<Cluster, Map<string, StackOptions>>();

/** One object for equal settings, so that their tenants can use one stencil. `trustee` is the same in a cluster. */
function interned(cluster: Cluster, stack: StackOptions): StackOptions {
  const known = stacks.get(cluster) ?? new Map<string, StackOptions>();
  const key = JSON.stringify({ ...stack, trustee: undefined });
  stacks.set(cluster, known.set(key, known.get(key) ?? stack));
  return known.get(key) as StackOptions;
}

/** Only a tenant below a stack takes its settings, but one beside it must keep out of its namespaces too. */
export function standaloneTenant(tenant: IConstruct, props: object): ResolvedOptions {
  const scope = tenant.node.scope as IConstruct;
  const [own, warnings] = validated<Options>(scope, tenant.node.id, PROPS, props);
  const cluster = clusterOf(scope);
  count(tenant, cluster);
  const { root } = tenant.node;
  if (!cluster.host)
    early.set(root, (early.get(root) ?? new Map<string, IConstruct>()).set(own.name as string, tenant));
  const inherited = stackOptionsIn(scope);
  const { namespace, resourceNamespace, trustee } = cluster.host?.options ?? {};
  const operator = addedOperator(cluster);
  const defaults = { ...(operator && { operator }), ...inherited?.trustee?.defaults };
  const stack = { namespace, resourceNamespace, trustee, ...sharedOf(inherited), ...sharedOf(own) };
  return new ResolvedOptions(
    interned(cluster, stack),
    [],
    withDefaults(defaults, own),
    warnings,
    originIn(inherited?.trustee?.defaults, own),
  );
}

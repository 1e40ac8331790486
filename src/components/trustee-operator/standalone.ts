import type { IConstruct } from 'constructs';
import type { TenantOperatorOptions } from '../../../imports/options';
import { TRUSTEE_OPERATOR_NAMESPACE, trusteeOperatorSchema } from './options';
import { type Cluster, clusterOf, isAttached } from '../base/cluster';
import { ResolvedOptions, standalone } from '../base/resolved-options';

const added = new WeakMap<Cluster, { readonly operator: IConstruct; readonly facts: TenantOperatorOptions }>();

/** What tenants need to know of a `TrusteeOperator` that the user constructed. */
export function addedOperator(cluster: Cluster): TenantOperatorOptions | undefined {
  const known = added.get(cluster);
  return known && isAttached(known.operator) ? known.facts : undefined;
}

/** Its `namespace` is its own, never that of its stack or chart, since it labels that namespace privileged. */
export function standaloneOperator(operator: IConstruct, props: object): ResolvedOptions {
  const { stack, options, warnings, inherits } = standalone(operator, { schema: trusteeOperatorSchema }, props);
  const named = Object.entries(props).some(([key, value]) => key.toLowerCase() === 'namespace' && value != null);
  const namespace = named ? stack.namespace : TRUSTEE_OPERATOR_NAMESPACE;
  const cluster = clusterOf(operator);
  added.set(cluster, { operator, facts: { namespace, multiTenant: options.multiTenant === true } });
  const reread = (): ResolvedOptions => {
    const around = cluster.host?.options;
    const shared = { ...stack, namespace: around?.namespace, resourceNamespace: around?.resourceNamespace };
    return Object.assign(new ResolvedOptions(shared, [], { ...options, namespace }, warnings, undefined, inherits), {
      reread,
    });
  };
  return reread();
}

import type { AuthorinoOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import type { Rendering } from '../../tree/definition';
import type { Context } from '../base/context';
import { kuadrantTracing, meshLabelsOf, namedObjects } from '../base/stand-in';
import { healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { direct } from './direct';
import type { Instance } from './instance';
import { kuadrantFields, OPERATOR, specOf, TYPE } from './resource';

const RBAC = 'rbac.authorization.k8s.io/v1';

/** A direct server, and the resource from which kuadrant-operator learns its port and whether it is ready. */
export function directUnderKuadrant(context: Context<AuthorinoOptions>, instance: Instance): Rendering {
  const { options, stack } = context;
  const { name, objects, services } = instance;
  // The resource has its whole spec, so that an operator which comes back runs the same server from the start.
  const spec = specOf(context, instance, false);
  const server = direct(context, instance, {
    clusterWide: spec.clusterWide,
    supersedingHostSubsets: spec.supersedingHostSubsets,
    tracing: options.fixed('tracing') ?? kuadrantTracing(stack),
  });
  return {
    parts: [
      // The account waits for the server's phase, in which the operator is stopped if it made the account before.
      ...server.parts.map((part) =>
        part.manifest.kind === 'ServiceAccount' ? { ...part, phase: Phase.WORKLOADS } : part,
      ),
      objects.part('resource', Phase.WORKLOADS, { ...TYPE, name, spec }),
    ],
    describe() {
      const namespace = objects.namespace as string;
      const account = `${name}-authorino`;
      return {
        ...server.describe(),
        health: healthOf(['AuthConfig', 'Authorino']),
        foreignFields: [kuadrantFields(spec, instance), meshLabelsOf(name, namespace)],
        conflicts: SELF_MANAGED_KUADRANT,
        standIn: {
          operator: OPERATOR,
          resource: { ...TYPE, name, namespace },
          deployment: name,
          option: 'authorino.mode',
          made: [
            ...namedObjects('v1', 'ServiceAccount', [account], namespace),
            ...namedObjects(RBAC, 'ClusterRoleBinding', [account, `${account}-k8s-auth`]),
            ...namedObjects(RBAC, 'RoleBinding', [account, `${account}-leader-election`], namespace),
            ...namedObjects(RBAC, 'Role', ['authorino-leader-election-role'], namespace),
            ...namedObjects('v1', 'Service', Object.values(services), namespace),
            ...namedObjects('apps/v1', 'Deployment', [name], namespace),
          ],
          finalizer: 'authorino.kuadrant.io/finalizer',
        },
      };
    },
  };
}

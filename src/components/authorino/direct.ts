import type { AuthorinoOptions } from '../../../imports/options';
import type { Part, Rendering } from '../../tree/definition';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import type { Context } from '../base/context';
import { crdParts } from '../base/crds';
import { account, type Grant } from '../base/rbac';
import { scaleOf, serverParts } from '../base/server';
import { crdsOf, healthOf } from '../base/traits';
import { budgetOf, budgetPart, replicasOf, requirementsOf, resourcesOf } from '../base/workload';
import { argsOf, type Scope, volumesOf } from './container';
import { commonParts, type Instance, METRICS, open } from './instance';
import { CRDS as OPERATOR_CRDS } from './resource';
import { servicePart } from './service';
import { REVIEW_RULES, SERVER_ELECTION_RULES, SERVER_RULES } from './rbac';

const CRDS = crdsOf('AuthConfig');
// No limits: memory grows with the AuthConfigs and Secrets that it caches, and a killed Authorino denies every request.
const RESOURCES = { requests: { cpu: '100m', memory: '128Mi' } };

function grantsOf({ name, objects }: Instance, clusterWide: v.Condition): Grant[] {
  // Colons cannot occur in either name, so no two instances come to the same one.
  const global = (suffix: string): v.Val<string> => v.text`authorino:${objects.namespace}:${name}:${suffix}`;
  const grant = (id: string, kind: Grant['kind'], role: v.Val<string>, rules: Grant['rules']): Grant => ({
    id,
    kind,
    role,
    binding: role,
    rules,
  });
  return [
    { ...grant('cluster', 'ClusterRole', global('manager'), SERVER_RULES), when: v.eq(clusterWide, true) },
    { ...grant('namespace', 'Role', `${name}-authorino-manager`, SERVER_RULES), when: v.not(clusterWide) },
    grant('review', 'ClusterRole', global('k8s-auth'), REVIEW_RULES),
    grant('leader-election', 'Role', `${name}-authorino-leases`, SERVER_ELECTION_RULES),
  ];
}

function servicesOf(instance: Instance): Part[] {
  const selector = selectorLabels(instance.objects.identity);
  // The operator's labels, which existing monitors select.
  const labels = { ...instance.selector, ...METRICS };
  return [
    servicePart(instance, 'authorization', { selector, annotations: instance.listenerTls.serviceAnnotations }),
    servicePart(instance, 'oidc', { selector, annotations: instance.oidcTls.serviceAnnotations }),
    servicePart(instance, 'metrics', { selector, labels }),
  ];
}

/**
 * The Deployment, Services and RBAC that authorino-operator would make.
 * @param kuadrant given under Kuadrant.
 */
export function direct(context: Context<AuthorinoOptions>, instance: Instance, kuadrant?: Scope): Rendering {
  const { options, stack } = context;
  const scope = kuadrant ?? {
    clusterWide: options.value('clusterWide'),
    supersedingHostSubsets: options.value('supersedingHostSubsets'),
    tracing: options.value('tracing'),
  };
  const crds = kuadrant ? OPERATOR_CRDS : CRDS;
  const { name, objects, ports } = instance;
  const scale = scaleOf(options, replicasOf(options, stack.value('highAvailability')));
  const { volumes, mounts } = volumesOf(options, instance);
  const serviceAccountName = `${name}-authorino`;
  const place = { name, phase: Phase.WORKLOADS };
  const probe = (path: string) => ({ httpGet: { path, port: ports.healthz }, timeoutSeconds: 3 });

  const parts = [
    ...crdParts(context, { ...objects.identity, instance: 'authorino' }, crds),
    ...account(objects, 'server', serviceAccountName, grantsOf(instance, scope.clusterWide)),
    // Under Kuadrant the network policy must also hold for the operator's pods, while ours replace them.
    ...commonParts(context, instance, kuadrant && instance.selector),
    ...servicesOf(instance),
    ...serverParts(objects, options, stack, {
      name,
      scale,
      selector: instance.selector,
      container: {
        name: 'authorino',
        image: instance.image,
        imagePullPolicy: v.orElse(instance.imagePullPolicy, 'Always'),
        args: v.unlessEmpty(argsOf(options, instance, scope, v.gt(scale.most, 1))),
        ports: Object.entries(ports).map(([name, port]) => v.when(v.isSet(open(port)), { name, containerPort: port })),
        resources: resourcesOf(options, RESOURCES),
        volumeMounts: mounts,
      },
      livenessProbe: { ...probe('/healthz'), initialDelaySeconds: 15, periodSeconds: 20 },
      // Not /readyz/authconfigs, where one broken AuthConfig would take every pod out of service.
      readinessProbe: { ...probe('/readyz'), initialDelaySeconds: 5, periodSeconds: 10 },
      pod: { serviceAccountName, volumes },
    }),
    budgetPart('budget', objects, place, budgetOf(options, stack, scale.least, options.value('podDisruptionBudget'))),
  ];
  return {
    parts,
    describe: () => ({
      version: objects.identity.version as string,
      namespace: objects.namespace as string,
      images: [instance.image as string],
      crds,
      health: healthOf(['AuthConfig']),
      requires: requirementsOf(parts),
    }),
  };
}

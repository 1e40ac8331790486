import type { LimitadorOptions, OperatorOptions } from '../../../imports/options';
import type { Rendering } from '../../tree/definition';
import { selectorLabels, standardLabels } from '../../values/labels';
import type { StringMap } from '../../core/manifest';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, imageOf, namespaceOf, type OperatorSettings, tagOf } from '../base/context';
import { pinned } from '../base/images';
import { crdParts } from '../base/crds';
import { Objects } from '../base/objects';
import { MANAGER, MANAGER_RESOURCES, operatorIdentity, operatorParts, relatedImage } from '../base/operator';
import { allow, EVENTS, MANAGE, managerGrants, reconcile } from '../base/rbac';
import { ownOperator, warnUnscheduled } from '../base/server';
import { healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { requirementsOf, variable } from '../base/workload';
import { checkScale, type Instance, policyPart, serverMonitor } from './instance';
import { CRDS, KIND, kuadrantFields, OPERATOR, replicasIn, resourcePart, takesSharedAffinity } from './resource';
import { TAGS } from './versions';

const { name: NAME, deployment: DEPLOYMENT } = OPERATOR;
const UPSTREAM_LABELS = { 'control-plane': 'controller-manager' };

const GRANTS = managerGrants(
  NAME,
  [
    allow('', 'configmaps persistentvolumeclaims secrets services', MANAGE),
    allow('', 'pods', 'list watch patch update'),
    allow('apps', 'deployments', MANAGE),
    allow('policy', 'poddisruptionbudgets', MANAGE),
    allow(KIND.group, 'limitadors', MANAGE),
    ...reconcile(KIND.group, 'limitadors'),
  ],
  [allow('', 'configmaps leases', MANAGE), allow('coordination.k8s.io', 'configmaps leases', MANAGE), EVENTS],
);

function logVariables(own: Settings<OperatorOptions>): v.Opt<object>[] {
  return [variable('LOG_LEVEL', own.value('logLevel')), variable('LOG_MODE', own.value('logMode'))];
}

export function operatorSettings({ options, stack }: Context<LimitadorOptions>): OperatorSettings {
  return {
    env: [
      variable('RELATED_IMAGE_LIMITADOR', pinned(stack, options.value('image'))),
      ...logVariables(options.section('operator')),
    ],
  };
}

/** limitador-operator and the Limitador resource. */
export function operated(context: Context<LimitadorOptions>, instance: Instance): Rendering {
  const { options, stack, kuadrant } = context;
  const { name, objects, workload, ports } = instance;
  const tag = tagOf(stack, TAGS, 'limitadorOperator');
  const identity = operatorIdentity(NAME, tag);
  const operator = ownOperator(context, NAME, (own) =>
    operatorParts(new Objects(identity, namespaceOf(stack), own, stack), own, stack, {
      name: DEPLOYMENT,
      phase: Phase.OPERATORS,
      // Upstream selects on `control-plane` alone, which matches kuadrant-operator and Authorino too.
      selector: selectorLabels(identity),
      labels: UPSTREAM_LABELS,
      podLabels: { ...UPSTREAM_LABELS, app: NAME },
      image: imageOf(stack, NAME, tag),
      resources: MANAGER_RESOURCES,
      ports: { metrics: 8080 },
      grants: GRANTS,
      services: [{ id: 'metrics', name: `${NAME}-metrics`, ports: ['metrics'] }],
      container: MANAGER,
      env: [relatedImage('LIMITADOR', instance.image), ...logVariables(own)],
    }),
  );

  checkScale(context, instance, v.orElse(replicasIn(options, instance), 1));
  const resource = resourcePart(context, instance, operator.namesImage);
  warnUnscheduled(stack, 'limitador', { takesAffinity: takesSharedAffinity(stack) });
  const parts = [
    ...crdParts(context, identity, CRDS),
    ...operator.parts,
    policyPart(context, instance, instance.selector),
    serverMonitor(context, instance, instance.selector),
    resource,
  ];

  return {
    parts,
    describe: () => {
      const namespace = objects.namespace as string;
      const { 'app.kubernetes.io/version': _, ...labels } = standardLabels(objects.identity);
      const podLabels = { ...instance.selector, ...labels, 'app.kubernetes.io/managed-by': NAME } as StringMap;
      return {
        version: tag as string,
        namespace: namespaceOf(stack) as string,
        images: [...operator.images, instance.image as string],
        crds: CRDS,
        // Spelt as the operator spells it. A Redis Secret that is missing gives this reason.
        health: healthOf(['Limitador'], [{ type: 'Ready', failed: ['ReconcilliationError'] }]),
        operands: [
          {
            name: workload,
            namespace,
            podLabels,
            owner: { ...KIND, name },
            restricted: false,
            services: [{ name: workload, ports: [ports.http, ports.grpc] as number[] }],
            claim: instance.disk === true ? workload : undefined,
          },
        ],
        foreignFields: kuadrant === true ? [kuadrantFields(options, instance)] : [],
        requires: requirementsOf(parts),
        olmPackage: NAME,
        conflicts: SELF_MANAGED_KUADRANT,
        reselected: [DEPLOYMENT],
      };
    },
  };
}

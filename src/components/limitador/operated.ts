import type { LimitadorOptions, OperatorOptions } from '../../../imports/options';
import type { Rendering } from '../../tree/definition';
import { selectorLabels, standardLabels } from '../../values/labels';
import type { StringMap } from '../../core/manifest';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, imageOf, namespaceOf, type OperatorSettings, pullSecretsOf, tagOf } from '../base/context';
import { crdParts } from '../base/crds';
import { Objects } from '../base/objects';
import { MANAGER, MANAGER_RESOURCES, operatorIdentity, operatorParts, relatedImage } from '../base/operator';
import { allow, EVENTS, MANAGE, managerGrants, reconcile } from '../base/rbac';
import { ownOperator, warnUnscheduled } from '../base/server';
import { crdsOf, healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { requirementsOf, variable } from '../base/workload';
import { budgetFor, checkScale, type Instance, policyPart, serverMonitor } from './instance';
import { TAGS } from './versions';

const NAME = 'limitador-operator';
const DEPLOYMENT = `${NAME}-controller-manager`;
const KIND = { group: 'limitador.kuadrant.io', kind: 'Limitador' };
const CRDS = crdsOf('Limitador');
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

/** Only what the user set: anything more would restart the pods of an install we take over, and reset its counters. */
function specOf(context: Context<LimitadorOptions>, instance: Instance, namesImage: v.Condition): object {
  const { options, stack, kuadrant } = context;
  const replicas = v.orElse(options.value('replicas'), v.when(instance.spread, 2));
  checkScale(context, instance, v.orElse(replicas, 1));
  const budget = budgetFor(context, v.orElse(replicas, 1));
  const port = (name: 'http' | 'grpc'): unknown =>
    v.unlessEmpty({ port: options.section('listener').section(name).value('port') });
  // The resource has no topology spread, so anti-affinity stands in for it.
  const apart = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    weight: 100,
    podAffinityTerm: { topologyKey, labelSelector: { matchLabels: instance.selector } },
  }));
  const spread = { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: apart } };
  // The resource takes no tolerations. Sent to tainted nodes without them, the pod would never start.
  const scheduling = stack.section('scheduling');
  const untainted = v.not(v.isSet(v.unlessEmpty(scheduling.value('tolerations'))));
  const inherited = v.merge(v.when(instance.spread, spread), v.when(untainted, scheduling.value('affinity')));
  warnUnscheduled(stack, 'limitador', { takesAffinity: untainted });
  return {
    image: v.when(namesImage, instance.image, instance.givenImage),
    imagePullSecrets: v.orElse(v.unlessEmpty(options.value('imagePullSecrets')), pullSecretsOf(stack)),
    replicas,
    affinity: v.orElse(v.unlessEmpty(options.value('affinity')), v.unlessEmpty(inherited)),
    resourceRequirements: instance.resources,
    pdb: v.when(budget.enabled, budget.bounds),
    listener: v.unlessEmpty({ http: port('http'), grpc: port('grpc') }),
    storage: v.unlessEmpty(instance.storage),
    // Under Kuadrant even an empty list would fight its operator, and wipe every limit when forced.
    limits: v.when(v.and(v.not(kuadrant), v.isSet(options.value('limits'))), instance.limits),
    metricLabelsDefault: options.value('metricLabelsDefault'),
    rateLimitHeaders: options.value('rateLimitHeaders'),
    telemetry: options.value('telemetry'),
    tracing: options.value('tracing'),
    verbosity: options.value('verbosity'),
  };
}

function logVariables(own: Settings<OperatorOptions>): v.Opt<object>[] {
  return [variable('LOG_LEVEL', own.value('logLevel')), variable('LOG_MODE', own.value('logMode'))];
}

export function operatorSettings({ options }: Context<LimitadorOptions>): OperatorSettings {
  return {
    env: [variable('RELATED_IMAGE_LIMITADOR', options.value('image')), ...logVariables(options.section('operator'))],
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

  const spec = specOf(context, instance, operator.namesImage);
  const parts = [
    ...crdParts(context, identity, CRDS),
    ...operator.parts,
    policyPart(context, instance, instance.selector),
    serverMonitor(context, instance, instance.selector),
    objects.part('resource', Phase.WORKLOADS, { apiVersion: `${KIND.group}/v1alpha1`, kind: KIND.kind, name, spec }),
  ];

  return {
    parts,
    describe: () => {
      const namespace = objects.namespace as string;
      const { 'app.kubernetes.io/version': _, ...labels } = standardLabels(objects.identity);
      const podLabels = { ...instance.selector, ...labels, 'app.kubernetes.io/managed-by': NAME } as StringMap;
      const owned = ['limits', 'metricLabelsDefault', ...(options.fixed('tracing') ? [] : ['tracing'])];
      const pointers = owned.map((field) => `/spec/${field}`);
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
        foreignFields: kuadrant === true ? [{ ...KIND, name, namespace, pointers, manager: 'kuadrant-operator' }] : [],
        requires: requirementsOf(parts),
        olmPackage: NAME,
        conflicts: SELF_MANAGED_KUADRANT,
        reselected: [DEPLOYMENT],
      };
    },
  };
}

/** The Limitador resource, which limitador-operator acts on, or else the controller. */
import type { LimitadorOptions, StackOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import type { ForeignFields } from '../../core/plan';
import type { Part } from '../../tree/definition';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, pullSecretsOf } from '../base/context';
import { crdsOf } from '../base/traits';
import { budgetFor, type Instance } from './instance';

export const OPERATOR = { name: 'limitador-operator', deployment: 'limitador-operator-controller-manager' };
export const KIND = { group: 'limitador.kuadrant.io', kind: 'Limitador' };
export const TYPE = { apiVersion: `${KIND.group}/v1alpha1`, kind: KIND.kind };
export const CRDS = crdsOf('Limitador');

export function replicasIn(options: Settings<LimitadorOptions>, instance: Instance): v.Opt<number> {
  return v.orElse(options.value('replicas'), v.when(instance.spread, 2));
}

/** The resource takes no tolerations. Sent to tainted nodes without them, the pod would never start. */
export function takesSharedAffinity(stack: Settings<StackOptions>): v.Condition {
  return v.not(v.isSet(v.unlessEmpty(stack.section('scheduling').value('tolerations'))));
}

/** Only what the user set: anything more would restart the pods of an install we take over, and reset its counters. */
function specOf(context: Context<LimitadorOptions>, instance: Instance, namesImage: v.Condition): object {
  const { options, stack, kuadrant } = context;
  const replicas = replicasIn(options, instance);
  const budget = budgetFor(context, v.orElse(replicas, 1));
  const port = (name: 'http' | 'grpc'): unknown =>
    v.unlessEmpty({ port: options.section('listener').section(name).value('port') });
  // The resource has no topology spread, so anti-affinity stands in for it.
  const apart = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    weight: 100,
    podAffinityTerm: { topologyKey, labelSelector: { matchLabels: instance.selector } },
  }));
  const spread = { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: apart } };
  const shared = v.when(takesSharedAffinity(stack), stack.section('scheduling').value('affinity'));
  const inherited = v.merge(v.when(instance.spread, spread), shared);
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

export function resourcePart(context: Context<LimitadorOptions>, instance: Instance, namesImage: v.Condition): Part {
  const spec = specOf(context, instance, namesImage);
  return instance.objects.part('resource', Phase.WORKLOADS, { ...TYPE, name: instance.name, spec });
}

/** The fields of the resource that kuadrant-operator writes. */
export function kuadrantFields(options: Settings<LimitadorOptions>, { name, objects }: Instance): ForeignFields {
  const owned = ['limits', 'metricLabelsDefault', ...(options.fixed('tracing') ? [] : ['tracing'])];
  const pointers = owned.map((field) => `/spec/${field}`);
  return { ...KIND, name, namespace: objects.namespace as string, pointers, manager: 'kuadrant-operator' };
}

/** The Authorino resource, which authorino-operator acts on, or else the controller. */
import type { AuthorinoOptions } from '../../../imports/options';
import { dig } from '../../core/manifest';
import type { ForeignFields } from '../../core/plan';
import * as v from '../../values';
import type { Context } from '../base/context';
import { pinned } from '../base/images';
import { crdsOf } from '../base/traits';
import { volumesWithCaBundle } from './ca-bundle';
import type { Scope } from './container';
import type { Instance, Tls } from './instance';

export const OPERATOR = { name: 'authorino-operator', deployment: 'authorino-operator' };
export const KIND = { group: 'operator.authorino.kuadrant.io', kind: 'Authorino' };
export const TYPE = { apiVersion: `${KIND.group}/v1beta1`, kind: KIND.kind };
export const CRDS = crdsOf('Authorino', 'AuthConfig');

interface Spec extends Pick<Scope, 'clusterWide' | 'supersedingHostSubsets'> {
  readonly replicas: v.Opt<number>;
  readonly [field: string]: unknown;
}

/** Only what the user set and what Kuadrant needs: anything more would restart the pods of an install we take over. */
export function specOf(
  { options, stack, kuadrant }: Context<AuthorinoOptions>,
  instance: Instance,
  namesImage: v.Condition,
): Spec {
  const [listener, oidc, metrics] = [
    options.section('listener'),
    options.section('oidcServer'),
    options.section('metrics'),
  ];
  // Always stated, since the operator takes a missing `enabled` as true.
  const tls = ({ enabled, secret }: Tls): object => ({
    enabled,
    certSecretRef: v.when(v.isSet(secret), { name: secret }),
  });
  return {
    image: v.when(namesImage, instance.image, pinned(stack, options.value('image'))),
    imagePullPolicy: instance.imagePullPolicy,
    replicas: v.orElse(options.value('replicas'), v.when(stack.value('highAvailability'), 2)),
    clusterWide: v.orElse(options.value('clusterWide'), v.when(kuadrant, true)),
    supersedingHostSubsets: v.orElse(options.value('supersedingHostSubsets'), v.when(kuadrant, true)),
    authConfigLabelSelectors: options.value('authConfigLabelSelectors'),
    secretLabelSelectors: options.value('secretLabelSelectors'),
    evaluatorCacheSize: options.value('evaluatorCacheSize'),
    logLevel: options.value('logLevel'),
    logMode: options.value('logMode'),
    listener: {
      ports: v.unlessEmpty({ grpc: instance.givenGrpcPort, http: listener.section('ports').value('http') }),
      timeout: listener.value('timeout'),
      maxHttpRequestBodySize: listener.value('maxHttpRequestBodySize'),
      tls: tls(instance.listenerTls),
    },
    oidcServer: { port: oidc.value('port'), tls: tls(instance.oidcTls) },
    healthz: v.unlessEmpty({ port: options.section('healthz').value('port') }),
    metrics: v.unlessEmpty({ port: metrics.value('port'), deep: metrics.value('deep') }),
    tracing: options.value('tracing'),
    volumes: volumesWithCaBundle(options, instance),
  };
}

/** kuadrant-operator writes these fields back, even empty, wherever the spec leaves them out. */
export function kuadrantFields(spec: object, { name, objects }: Instance): ForeignFields {
  const echoed = ['tracing', 'volumes', 'metrics', 'healthz', 'listener/ports'];
  const pointers = echoed.filter((path) => !dig(spec, ...path.split('/'))).map((path) => `/spec/${path}`);
  return { ...KIND, name, namespace: objects.namespace as string, pointers, manager: 'kuadrant-operator' };
}

/** What an Authorino instance is in either mode. */
import type { AuthorinoOptions, AuthorinoTlsOptions } from '../../../imports/options';
import type { Part } from '../../tree/definition';
import { type Labels, selectorLabels } from '../../values/labels';
import { SERVING_CERT_ANNOTATION } from '../../core/openshift';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, imageOf, resourceNamespaceOf, tagOf } from '../base/context';
import { chosenImage } from '../base/images';
import { monitorPart } from '../base/monitor';
import { networkPolicy } from '../base/network';
import { Objects } from '../base/objects';
import { checkPorts } from '../base/server';
import { releasedImage } from '../release/images';
import { TAGS } from './versions';

/** One of the two TLS listeners. */
export interface Tls {
  readonly enabled: v.Val<boolean>;
  readonly secret: v.Opt<string>;
  readonly certificate: Part;
  /** What its Service needs, where OpenShift issues the certificate. */
  readonly serviceAnnotations: v.Opt<object>;
}

/** An instance's options, with the defaults that both modes share. */
export interface Instance {
  readonly name: string;
  readonly objects: Objects;
  readonly image: v.Val<string>;
  readonly imagePullPolicy: v.Opt<string>;
  /** The labels that the operator gives its pods, and selects them by. */
  readonly selector: Labels;
  readonly ports: Readonly<Record<'grpc' | 'http' | 'oidc' | 'metrics' | 'healthz', v.Val<number>>>;
  /** The gRPC port if the user set it, in either spelling. */
  readonly givenGrpcPort: v.Opt<number>;
  readonly services: Readonly<Record<'authorization' | 'oidc' | 'metrics', string>>;
  readonly listenerTls: Tls;
  readonly oidcTls: Tls;
}

function tlsOf(options: Settings<AuthorinoTlsOptions>, objects: Objects, id: string, service: string): Tls {
  const certificate = options.value('certificate');
  const serviceCa = v.eq(options.value('serviceCa'), true);
  const name = `${service}-tls`;
  const secret = v.orElse(
    v.unlessEmpty(options.section('certSecretRef').value('name')),
    v.when(v.or(v.isSet(certificate), serviceCa), name),
  );
  const enabled = v.orElse(options.value('enabled'), v.isSet(secret));
  options.refuse(
    v.and(enabled, v.not(v.isSet(secret))),
    'enabled',
    'TLS is on and there is no certificate, so the server would never start',
    'Set certSecretRef.name, certificate.issuerRef or serviceCa beside it, or remove it.',
  );
  options.refuse(
    v.and(serviceCa, v.isSet(certificate)),
    'serviceCa',
    'is set beside certificate, so OpenShift and cert-manager would write one Secret',
    'Keep one of the two.',
  );
  const hosts = ['', '.svc', '.svc.cluster.local'].map((suffix) => v.text`${service}.${objects.namespace}${suffix}`);
  const spec = {
    secretName: secret,
    issuerRef: v.get(certificate, 'issuerRef'),
    dnsNames: v.concat([service, ...hosts], v.get(certificate, 'dnsNames')),
    duration: v.get(certificate, 'duration'),
    renewBefore: v.get(certificate, 'renewBefore'),
  };
  const when = v.and(enabled, v.isSet(certificate));
  const sketch = { apiVersion: 'cert-manager.io/v1', kind: 'Certificate', name, spec, when };
  return {
    enabled,
    secret,
    certificate: objects.part(`${id}-certificate`, Phase.WORKLOADS, sketch),
    serviceAnnotations: v.when(v.and(enabled, serviceCa), { [SERVING_CERT_ANNOTATION]: secret }),
  };
}

/** @param versioned whether its objects carry the version, which on the resource would mislead */
export function instanceOf({ options, stack }: Context<AuthorinoOptions>, name: string, versioned: boolean): Instance {
  const tag = tagOf(stack, TAGS, 'authorino');
  const identity = { name: 'authorino', instance: name, component: 'authorino', partOf: 'kuadrant' };
  const objects = new Objects(
    { ...identity, version: versioned ? tag : undefined },
    resourceNamespaceOf(stack),
    options,
    stack,
  );
  const [listener, oidc] = [options.section('listener'), options.section('oidcServer')];
  const givenGrpcPort = v.orElse(listener.section('ports').value('grpc'), listener.value('port'));
  const ports = {
    grpc: v.orElse(givenGrpcPort, 50051),
    http: v.orElse(listener.section('ports').value('http'), 5001),
    oidc: v.orElse(oidc.value('port'), 8083),
    metrics: v.orElse(options.section('metrics').value('port'), 8080),
    healthz: v.orElse(options.section('healthz').value('port'), 8081),
  };
  checkPorts(options, {
    'listener.ports.grpc': ports.grpc,
    'listener.ports.http': ports.http,
    'oidcServer.port': ports.oidc,
    'metrics.port': ports.metrics,
    'healthz.port': ports.healthz,
  });
  listener.refuse(
    v.and(v.eq(ports.grpc, 0), v.eq(ports.http, 0)),
    'ports',
    'both are off, so nothing could ask for authorization',
    'Leave one on.',
  );
  oidc.refuse(
    v.and(v.eq(ports.oidc, 0), v.eq(oidc.section('tls').value('serviceCa'), true)),
    'tls.serviceCa',
    'needs a Service, and with port 0 there is none',
    'Remove it.',
  );
  const services = {
    authorization: `${name}-authorino-authorization`,
    oidc: `${name}-authorino-oidc`,
    metrics: `${name}-controller-metrics`,
  };
  return {
    name,
    objects,
    image: v.named(
      'authorino.image',
      chosenImage(stack, options, 'image', releasedImage(stack, 'authorino') ?? imageOf(stack, 'authorino', tag)),
    ),
    imagePullPolicy: v.orElse(options.value('imagePullPolicy'), stack.value('imagePullPolicy')),
    selector: { 'control-plane': 'controller-manager', 'authorino-resource': name },
    ports,
    givenGrpcPort,
    services,
    listenerTls: tlsOf(listener.section('tls'), objects, 'listener', services.authorization),
    oidcTls: tlsOf(oidc.section('tls'), objects, 'oidc', services.oidc),
  };
}

/** A port, unless it is off. */
export const open = (port: v.Val<number>): v.Opt<number> => v.when(v.gt(port, 0), port);

/** The labels that set the metrics Service apart from the other two. Kuadrant's own monitor selects on them. */
export const METRICS = { 'app.kubernetes.io/component': 'metrics', 'app.kubernetes.io/part-of': 'authorino' };

/** The certificates, the network policy and the monitor, which need nothing from the mode but the pods' labels. */
export function commonParts(
  { options, stack, kuadrant }: Context<AuthorinoOptions>,
  instance: Instance,
  pods?: Labels,
): Part[] {
  const { ports, objects, name } = instance;
  const flows = {
    // Kuadrant's gateways speak only gRPC.
    gateways: [open(ports.grpc), v.when(v.not(kuadrant), open(ports.http)), open(ports.oidc)],
    monitoring: [ports.metrics],
  };
  return [
    instance.listenerTls.certificate,
    instance.oidcTls.certificate,
    networkPolicy('network-policy', objects, stack, name, flows, pods),
    monitorPart('monitor', objects, options, stack, {
      name,
      phase: Phase.WORKLOADS,
      selector: { ...(pods ?? selectorLabels(objects.identity)), 'app.kubernetes.io/component': 'metrics' },
      endpoints: [{ port: 'http' }, { port: 'http', path: '/server-metrics' }],
      knownToKuadrant: true,
    }),
  ];
}

import { authorinoSpec } from './apis/authorino';
import { localObjectReference } from '../../apis/kubernetes';
import { addedIn, boolean, choice, describe, integer, list, object, type Schema, string } from '../../apis/schema';
import { duration, instanceName, objectName, port } from '../../options/schema/names';
import {
  crds,
  direct,
  directOnly,
  enabledWithKuadrant,
  mode,
  operatorSchema,
  pullPolicy,
  workload,
} from '../../options/schema/workload';

const spec = authorinoSpec.properties;
const listener = spec?.listener?.properties;

const issuerRef = object(
  'The cert-manager issuer.',
  {
    name: objectName('Its name.'),
    kind: string('Its kind.', { default: 'Issuer' }),
    group: string('Its API group.', { default: 'cert-manager.io' }),
  },
  { required: ['name'] },
);

const tls = object(
  "The server's TLS. It is off until a certificate is given.",
  {
    enabled: boolean('Serve TLS.', { 'x-default': 'true when `certSecretRef`, `certificate` or `serviceCa` is set' }),
    certSecretRef: describe('The Secret with tls.crt and tls.key.', localObjectReference),
    serviceCa: boolean(
      "Have OpenShift's service-ca issue the certificate. It is stored in `certSecretRef`, if that is set.",
      {
        default: false,
      },
    ),
    certificate: object(
      'A cert-manager Certificate for the Service. It is stored in `certSecretRef`, if that is set.',
      {
        issuerRef,
        dnsNames: list("More names, besides the Service's.", string()),
        duration: duration('How long it is valid.', { 'x-default': "cert-manager's, 90 days" }),
        renewBefore: duration('How long before its end it is renewed.', { 'x-default': 'a third of `duration`' }),
      },
      { title: 'CertificateOptions', required: ['issuerRef'] },
    ),
  },
  { title: 'AuthorinoTlsOptions' },
);

const names = (description: string): Schema => list(description, string());

/** Options that the Authorino resource has no field for. */
export const AUTHORINO_DIRECT_ONLY = [
  'resources',
  'nodeSelector',
  'tolerations',
  'affinity',
  'topologySpreadConstraints',
  'priorityClassName',
  'env',
  'podLabels',
  'podAnnotations',
  'livenessProbe',
  'readinessProbe',
  'securityContext',
  'podSecurityContext',
  'autoscaling',
  'kubeClient',
  'logRedact',
] as const;

const properties: Record<string, Schema> = {
  enabled: enabledWithKuadrant('Authorino'),
  mode,
  name: instanceName('The name of this instance. Kuadrant needs the default.', 'authorino'),
  crds,
  operator: operatorSchema,
  ...spec,
  ...workload,
  imagePullPolicy: pullPolicy("When to pull the server's image.", { 'x-default': 'the top-level one, or Always' }),
  clusterWide: boolean('Watch AuthConfigs and Secrets in every namespace.', { 'x-default': 'true under Kuadrant' }),
  supersedingHostSubsets: boolean("Let an AuthConfig claim a host that another one's wildcard covers.", {
    'x-default': 'true under Kuadrant',
  }),
  logLevel: choice('How much the server logs.', ['debug', 'info', 'warn', 'error'], { default: 'info' }),
  logMode: choice('JSON logs, or readable ones.', ['production', 'development'], { default: 'production' }),
  listener: object(
    'The authorization service.',
    {
      ...listener,
      ports: object('Its ports. 0 turns one off.', {
        grpc: port('The gRPC port.', 50051, 0),
        http: port('The HTTP port.', 5001, 0),
      }),
      tls,
    },
    { title: 'AuthorinoListenerOptions' },
  ),
  oidcServer: object(
    'The server that publishes the keys of Festival Wristband tokens.',
    { port: port('Its port. 0 turns it off.', 8083, 0), tls },
    { title: 'AuthorinoOidcOptions' },
  ),
  caBundle: object(
    "Certificate authorities to trust besides the system's, when Authorino calls other services.",
    {
      configMapRef: object(
        "The ConfigMap that holds them, in Authorino's namespace.",
        {
          name: objectName('Its name.'),
          key: string('Its key, whose value is PEM certificates.', { pattern: '^[-._a-zA-Z0-9]+$' }),
        },
        { required: ['name', 'key'] },
      ),
    },
    { required: ['configMapRef'] },
  ),
  healthz: object('The health endpoints.', { port: port('Their port.', 8081) }),
  metrics: object('Prometheus metrics.', { ...spec?.metrics?.properties, port: port('Their port.', 8080) }),
  ...direct,
  kubeClient: object('How fast the server may call the Kubernetes API.', {
    qps: integer('Requests a second.', { default: 20, minimum: 1 }),
    burst: integer('Requests in a burst.', { default: 30, minimum: 1 }),
  }),
  logRedact: addedIn(
    '1.4.5',
    object('Changes to what is hidden in logs.', {
      addFields: names('More fields to hide.'),
      removeFields: names('Fields to show after all.'),
      addHeaders: names('More headers to hide.'),
      removeHeaders: names('Headers to show after all.'),
    }),
  ),
};

export const authorinoSchema = object(
  'Authorino, the authorization server. Every field of the Authorino resource is here under its own name.',
  directOnly(properties, AUTHORINO_DIRECT_ONLY),
  { title: 'AuthorinoOptions' },
);

import { kuadrantSpec } from './apis/kuadrant';
import { boolean, choice, integer, list, object, type Schema, string } from '../../apis/schema';
import { duration, image, objectName } from '../../options/schema/names';
import { crds, operator } from '../../options/schema/workload';

const service = (name: string, timeout: string, failureMode: string): Schema =>
  object(`Calls from gateways to ${name}.`, {
    timeout: duration('How long a gateway waits.', { default: timeout }),
    failureMode: choice('What happens to the request when the call fails.', ['allow', 'deny'], {
      default: failureMode,
    }),
  });

export const kuadrantOperatorSchema = object(
  'kuadrant-operator and the Kuadrant resource.',
  {
    enabled: boolean('Include Kuadrant in the stack.', { default: true }),
    crds,
    ...operator,
    resource: object('The Kuadrant resource.', {
      enabled: boolean('Emit it. Without one, no policy is enforced.', { default: true }),
      name: objectName('Its name.', { default: 'kuadrant' }),
    }),
    ...kuadrantSpec.properties,
    components: { ...kuadrantSpec.properties?.components, 'x-lifecycle': { beta: true } },
    relatedImages: object('Whole references for the images that the operator deploys or hands to gateways.', {
      wasmShim: image(
        'The wasm module that gateways pull. From Kuadrant 1.5 on, Istio fetches it from the operator instead.',
      ),
      developerPortal: image("The developer portal's controller."),
      consolePlugin: image('The console plugin for OpenShift 4.20 and later.'),
      consolePluginPf5: image('The console plugin for earlier OpenShift.'),
    }),
    protectedRegistry: string(
      "When the wasm image's name holds this, gateways pull it with the Secret wasm-plugin-pull-secret in their namespace.",
      { default: 'registry.redhat.io' },
    ),
    withExtensions: boolean('Run the OIDC, plan and telemetry policy controllers.', { default: true }),
    istioGatewayControllerNames: list("More controller names to treat as Istio's.", string()),
    envoyGatewayControllerNames: list("More controller names to treat as Envoy Gateway's.", string()),
    dnsDefaultTtl: integer('The TTL of DNS records, in seconds.', { default: 60, minimum: 0 }),
    dnsDefaultLoadBalancedTtl: integer('The TTL of load-balanced CNAMEs, in seconds.', { default: 300, minimum: 0 }),
    services: object("How gateways call Kuadrant's servers.", {
      auth: service('Authorino', '200ms', 'deny'),
      ratelimit: service('Limitador', '100ms', 'allow'),
      ratelimitCheck: service('Limitador, to check a token limit', '100ms', 'allow'),
      ratelimitReport: service('Limitador, to report tokens used', '100ms', 'allow'),
      tracing: service('the trace collector', '100ms', 'allow'),
    }),
    otel: object("OpenTelemetry export of the operator's own logs, traces and metrics.", {
      endpoint: string("The collector's URL, with rpc://, http:// or https://."),
      logsEndpoint: string('Another URL for logs.'),
      tracesEndpoint: string('Another URL for traces.'),
      metricsEndpoint: string('Another URL for metrics.'),
      insecure: boolean('Connect without TLS.', { default: false }),
    }),
  },
  { title: 'KuadrantOperatorOptions' },
);

import type { KuadrantOperatorOptions } from '../../../imports/options';
import { GATEWAY_PROVIDERS, OPENSHIFT_GATEWAY_CONTROLLER } from '../../apis/gateway-controllers';
import type { Safeguard } from '../../core/plan';
import { and, concat, includes, isSet, join, not, type Opt, unlessEmpty, type Val, when } from '../../values';
import { type Context, imageOf, inLine, type OperatorSettings, tagOf } from '../base/context';
import { chosenImage, pinned } from '../base/images';
import { relatedImage } from '../base/operator';
import { OWN_NAMESPACE, variable } from '../base/workload';
import { OPERATOR_LINES } from './lines';
import { TAGS } from './versions';

export const RELATED = [
  ['wasmShim', 'WASMSHIM', 'wasm-shim'],
  ['developerPortal', 'DEVELOPERPORTAL', 'developer-portal-controller'],
  ['consolePlugin', 'CONSOLE_PLUGIN_LATEST', 'console-plugin'],
  ['consolePluginPf5', 'CONSOLE_PLUGIN_PF5', 'console-plugin'],
] as const;

const SERVICES = [
  ['auth', 'AUTH'],
  ['ratelimit', 'RATELIMIT'],
  ['ratelimitCheck', 'RATELIMIT_CHECK'],
  ['ratelimitReport', 'RATELIMIT_REPORT'],
  ['tracing', 'TRACING'],
] as const;

const SECTION = 'kuadrantOperator';

/** The variables without which gateways go unconfigured, or let through what they refused. */
export const SAFEGUARDS: readonly Safeguard[] = [
  ...Object.values(GATEWAY_PROVIDERS).map(({ variable, option, controller }) => ({
    variable,
    option,
    list: true,
    harmless: [controller],
    risk: 'gateways of that controller lose their authentication and limits',
  })),
  {
    variable: 'PROTECTED_REGISTRY',
    option: [SECTION, 'protectedRegistry'],
    harmless: ['registry.redhat.io'],
    risk: 'gateways cannot pull the module that enforces policies',
  },
  // Authentication fails closed by default, and tracing protects nothing.
  ...SERVICES.filter(([key]) => key.startsWith('ratelimit')).flatMap(([key, prefix]) => [
    {
      variable: `${prefix}_SERVICE_FAILURE_MODE`,
      option: [SECTION, 'services', key, 'failureMode'],
      harmless: ['allow'],
      risk: 'requests pass unlimited while Limitador is away',
    },
    {
      variable: `${prefix}_SERVICE_TIMEOUT`,
      option: [SECTION, 'services', key, 'timeout'],
      harmless: ['100ms'],
      risk: 'gateways wait 100ms for Limitador, and by default then let the request pass unlimited',
    },
  ]),
];

function commaList(items: Opt<readonly string[]>): Opt<string> {
  return when(isSet(unlessEmpty(items)), join(items, ','));
}

/** The variables that only options set. */
function variablesOf({ options, stack }: Context<KuadrantOperatorOptions>): Opt<object>[] {
  const otel = options.section('otel');
  const istioNames = options.value('istioGatewayControllerNames');
  const openshiftName = when(and(stack.value('openshift'), not(includes(istioNames, OPENSHIFT_GATEWAY_CONTROLLER))), [
    OPENSHIFT_GATEWAY_CONTROLLER,
  ]);
  return [
    variable('LOG_LEVEL', options.value('logLevel')),
    variable('LOG_MODE', options.value('logMode')),
    variable('WITH_EXTENSIONS', options.value('withExtensions')),
    variable('PROTECTED_REGISTRY', options.value('protectedRegistry')),
    variable(GATEWAY_PROVIDERS.istio.variable, commaList(concat(istioNames, openshiftName))),
    variable(GATEWAY_PROVIDERS.envoyGateway.variable, commaList(options.value('envoyGatewayControllerNames'))),
    variable('DNS_DEFAULT_TTL', options.value('dnsDefaultTtl')),
    variable('DNS_DEFAULT_LB_TTL', options.value('dnsDefaultLoadBalancedTtl')),
    ...SERVICES.flatMap(([key, prefix]) => {
      const service = options.section('services').section(key);
      return [
        variable(`${prefix}_SERVICE_TIMEOUT`, service.value('timeout')),
        variable(`${prefix}_SERVICE_FAILURE_MODE`, service.value('failureMode')),
      ];
    }),
    variable('OTEL_EXPORTER_OTLP_ENDPOINT', otel.value('endpoint')),
    variable('OTEL_EXPORTER_OTLP_LOGS_ENDPOINT', otel.value('logsEndpoint')),
    variable('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', otel.value('tracesEndpoint')),
    variable('OTEL_EXPORTER_OTLP_METRICS_ENDPOINT', otel.value('metricsEndpoint')),
    variable('OTEL_EXPORTER_OTLP_INSECURE', otel.value('insecure')),
  ];
}

export function operatorSettings(context: Context<KuadrantOperatorOptions>): OperatorSettings {
  const overrides = context.options.section('relatedImages');
  const images = RELATED.map(([key, suffix]) =>
    variable(`RELATED_IMAGE_${suffix}`, pinned(context.stack, overrides.value(key))),
  );
  return { env: [...images, ...variablesOf(context)] };
}

/** The operator's environment, which is all the configuration it has, and the images that it names. */
export function environment(context: Context<KuadrantOperatorOptions>): {
  env: Opt<object>[];
  images: Val<string>[];
} {
  const { options, stack } = context;
  const overrides = options.section('relatedImages');
  const images = RELATED.map(([key, , name]) =>
    chosenImage(stack, overrides, key, imageOf(stack, name, tagOf(stack, TAGS, key))),
  );
  const env = [
    { name: 'EXTENSIONS_DIR', value: '/extensions' },
    ...inLine(stack, OPERATOR_LINES).env,
    ...RELATED.map(([, suffix], index) => relatedImage(suffix, images[index])),
    { name: 'OPERATOR_NAMESPACE', valueFrom: OWN_NAMESPACE },
    ...variablesOf(context),
  ];
  return { env, images };
}

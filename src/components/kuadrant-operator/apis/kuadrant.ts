import { ageColumn, type Api, resource } from '../../../apis/api';
import { boolean, list, object, string } from '../../../apis/schema';
import { conditions, observedGeneration, status } from '../../../apis/status';

const logLevel = object(
  'One log level, with a CEL test that turns it on, such as "true". Set one field.',
  {
    debug: string('When to log everything.'),
    info: string('When to log at the info level.'),
    warn: string('When to log warnings.'),
    error: string('When to log only errors.'),
  },
  { title: 'DataPlaneLogLevel' },
);

export const kuadrantSpec = object(
  'Settings for all of Kuadrant in this cluster.',
  {
    observability: object(
      'Metrics, logs and traces.',
      {
        enable: boolean('Create ServiceMonitors and PodMonitors for Kuadrant and its gateways.'),
        dataPlane: object("Logging in the gateways' Kuadrant filter.", {
          defaultLevels: list('The log levels to use.', logLevel),
          httpHeaderIdentifier: string('The header that ties logs and traces to a request, such as x-request-id.'),
        }),
        tracing: object('Traces from Authorino, Limitador and the filter.', {
          defaultEndpoint: string("The collector's URL."),
          insecure: boolean("Do not verify the collector's certificate."),
        }),
      },
      { title: 'KuadrantObservability' },
    ),
    mtls: object(
      'Mutual TLS from Istio gateways to Authorino and Limitador.',
      {
        enable: boolean('Turn it on for both.'),
        authorino: boolean('Set false to leave Authorino out.'),
        limitador: boolean('Set false to leave Limitador out.'),
      },
      { title: 'KuadrantMtls' },
    ),
    components: object(
      'Optional parts of Kuadrant.',
      {
        developerPortal: object('The controller for API products and keys.', { enabled: boolean('Run it.') }),
      },
      { title: 'KuadrantComponents' },
    ),
  },
  { title: 'KuadrantSpec' },
);

export const kuadrantApi: Api = {
  group: 'kuadrant.io',
  kind: 'Kuadrant',
  plural: 'kuadrants',
  versions: [
    {
      name: 'v1beta1',
      columns: [
        { name: 'Status', type: 'string', jsonPath: '.status.conditions[0].reason', priority: 2 },
        { name: 'mTLS Authorino', type: 'boolean', jsonPath: '.status.mtlsAuthorino' },
        { name: 'mTLS Limitador', type: 'boolean', jsonPath: '.status.mtlsLimitador' },
        ageColumn,
      ],
      schema: resource('Turns Kuadrant on, with Authorino and Limitador in the same namespace.', {
        spec: kuadrantSpec,
        status: status('KuadrantStatus', {
          conditions,
          observedGeneration,
          mtlsAuthorino: boolean('Whether gateways reach Authorino over mutual TLS.'),
          mtlsLimitador: boolean('Whether gateways reach Limitador over mutual TLS.'),
        }),
      }),
    },
  ],
};

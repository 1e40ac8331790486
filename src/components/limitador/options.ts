import { resourceRequirements } from '../../apis/kubernetes';
import { limitadorSpec } from './apis';
import { describe, integer, list, object, type Schema } from '../../apis/schema';
import { instanceName, podCount, port } from '../../options/schema/names';
import {
  crds,
  direct,
  directOnly,
  enabledWithKuadrant,
  mode,
  operatorSchema,
  workload,
} from '../../options/schema/workload';

const spec = limitadorSpec.properties;

const limit = object(
  'One rate limit.',
  {
    ...spec?.limits?.items?.properties,
    max_value: integer('How many hits one window allows.', { minimum: 0 }),
    seconds: integer('The length of the window.', { minimum: 1 }),
  },
  { title: 'LimitOptions', required: ['namespace', 'max_value', 'seconds'] },
);

/** Options that the Limitador resource has no field for. */
export const LIMITADOR_DIRECT_ONLY = [
  'nodeSelector',
  'tolerations',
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
] as const;

const properties: Record<string, Schema> = {
  enabled: enabledWithKuadrant('Limitador'),
  mode,
  name: instanceName('The name of this instance. Kuadrant needs the default.', 'limitador'),
  crds,
  operator: operatorSchema,
  ...spec,
  ...workload,
  replicas: describe('How many pods to run.', workload.replicas, {
    'x-default': '1, or 2 with `highAvailability` and Redis',
  }),
  resourceRequirements: describe(
    "The resource's own spelling of `resources`. Here an empty value means no requests or limits at all.",
    resourceRequirements,
  ),
  pdb: object("The resource's own spelling of `podDisruptionBudget`.", {
    minAvailable: podCount('How many pods must stay up.'),
    maxUnavailable: podCount('How many pods may be down at once.'),
  }),
  listener: object("The server's ports.", {
    http: object('The HTTP API and metrics.', { port: port('The port.', 8080) }),
    grpc: object("Envoy's rate limit service.", { port: port('The port.', 8081) }),
  }),
  limits: list('The limits to enforce. Not under Kuadrant, whose policies decide them.', limit),
  ...direct,
};

export const limitadorSchema = object(
  'Limitador, the rate limit server. Every field of the Limitador resource is here under its own name.',
  directOnly(properties, LIMITADOR_DIRECT_ONLY),
  { title: 'LimitadorOptions' },
);

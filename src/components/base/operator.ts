import type { StackOptions, WorkloadOptions } from '../../../imports/options';
import type { Part } from '../../tree/definition';
import { type Identity, type Labels, selectorLabels } from '../../values/labels';
import { type Condition, named, type Opt, type Val } from '../../values';
import type { Settings } from '../../values/settings';
import { chosenImage } from './images';
import { type Monitor, monitorPart } from './monitor';
import { type Flows, networkPolicy } from './network';
import type { Objects } from './objects';
import { account, type Grant } from './rbac';
import { budgetOf, budgetPart, deployment, replicasOf, resourcesOf, type Workload } from './workload';

/** A Service in front of an operator. Its ports are named as the container's are. */
export interface OperatorService {
  readonly id: string;
  readonly name: string;
  readonly ports: readonly string[];
}

/** What sets one operator apart. Its Deployment and ServiceAccount share `name`. */
export interface Operator extends Omit<Workload, 'name' | 'replicas'> {
  readonly name: string;
  /** The image of the chosen release. The `image` option replaces it. */
  readonly image: Val<string>;
  readonly resources: object;
  readonly ports: Readonly<Record<string, number>>;
  readonly grants: readonly Grant[];
  /** The first one has the `metrics` port. */
  readonly services: readonly OperatorService[];
  /** Upstream's labels on the Services, which its own monitors select. */
  readonly serviceLabels?: Labels;
  /** @default only the metrics, for monitoring */
  readonly flows?: Flows;
  /** @default a ServiceMonitor of the port `metrics`, which Kuadrant can make too */
  readonly monitor?: Partial<Monitor>;
  /** Whether it can run more than one pod. @default true */
  readonly electsLeader?: boolean;
}

/** What kubebuilder gives an operator, which is what most of these have. */
export const MANAGER = { name: 'manager', command: ['/manager'], args: ['--leader-elect'] };
export const MANAGER_RESOURCES = {
  requests: { cpu: '200m', memory: '200Mi' },
  limits: { cpu: '200m', memory: '300Mi' },
};

const PROBES = {
  livenessProbe: { httpGet: { path: '/healthz', port: 8081 }, initialDelaySeconds: 15, periodSeconds: 20 },
  readinessProbe: { httpGet: { path: '/readyz', port: 8081 }, initialDelaySeconds: 5, periodSeconds: 10 },
};

export function operatorIdentity(name: string, version: Val<string>, partOf = 'kuadrant'): Identity {
  return { name, instance: name, component: 'controller', partOf, version };
}

/** An operator's objects, with ids that start with `operator-`, and the image that it runs. */
export function operatorParts(
  objects: Objects,
  options: Settings<WorkloadOptions>,
  stack: Settings<StackOptions>,
  operator: Operator,
): { parts: Part[]; image: Val<string> } {
  const { name, phase, ports, electsLeader = true } = operator;
  const spread: Condition = electsLeader && stack.value('highAvailability');
  const replicas = replicasOf(options, spread);
  const image = named(`${objects.identity.name}.image`, chosenImage(stack, options, 'image', operator.image));
  const container = {
    image,
    ports: Object.entries(ports).map(([name, containerPort]) => ({ name, containerPort })),
    resources: resourcesOf(options, operator.resources),
    ...PROBES,
    ...operator.container,
  };
  const pod = { serviceAccountName: name, terminationGracePeriodSeconds: 10, ...operator.pod };
  const services = operator.services.map((service) =>
    objects.part(`operator-${service.id}-service`, phase, {
      apiVersion: 'v1',
      kind: 'Service',
      name: service.name,
      labels: operator.serviceLabels ?? operator.labels,
      spec: {
        selector: selectorLabels(objects.identity),
        ports: service.ports.map((name) => ({ name, port: ports[name], targetPort: name })),
      },
    }),
  );
  const budget = budgetOf(options, stack, replicas, options.value('podDisruptionBudget'));
  const parts = [
    ...account(objects, 'operator', name, operator.grants),
    networkPolicy('operator-network-policy', objects, stack, name, operator.flows ?? { monitoring: [ports.metrics] }),
    ...services,
    deployment('operator-deployment', objects, options, stack, { ...operator, replicas, container, pod }),
    budgetPart('operator-budget', objects, operator, budget),
    monitorPart('operator-monitor', objects, options, stack, {
      name,
      phase,
      endpoints: [{ port: 'metrics' }],
      knownToKuadrant: true,
      ...operator.monitor,
    }),
  ];
  return { parts, image };
}

/** An environment variable that names an image which the operator deploys. */
export function relatedImage(suffix: string, value: Opt<string>): object {
  return { name: `RELATED_IMAGE_${suffix}`, value };
}

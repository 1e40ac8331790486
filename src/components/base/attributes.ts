/** What a component tells other code about its pods. It is read from the objects, so it cannot drift from them. */
import type { ISubject, SubjectConfiguration } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { dig, type StringMap } from '../../core/manifest';
import type { Operand } from '../../core/plan';
import type { Resource } from '../../tree/resource';

/** A Service in front of a component's pods. */
export interface ComponentService {
  readonly name: string;
  readonly namespace: string;
  /** Its name in the cluster's DNS, such as `kbs-service.acme.svc`. */
  readonly host: string;
  readonly ports: readonly number[];
}

/** Where one port of a component is reached from inside the cluster. */
export interface Endpoint {
  readonly serviceName: string;
  /** Such as `limitador-limitador.kuadrant-system.svc`. */
  readonly host: string;
  readonly port: number;
  /** `host:port`, as gRPC clients take it. */
  readonly address: string;
  /** The address after `http://`, or after `https://` where the port speaks TLS. */
  readonly url: string;
}

/** The ServiceAccount of a component's pods. It is a cdk8s-plus subject, as in `role.bind(account)`. */
export class ComponentServiceAccount extends Construct implements ISubject {
  readonly kind = 'ServiceAccount';

  /** @internal */
  constructor(
    scope: Construct,
    id: string,
    readonly name: string,
    readonly namespace: string,
  ) {
    super(scope, id);
  }

  /** As a RoleBinding names it. */
  toSubjectConfiguration(): SubjectConfiguration {
    return { apiGroup: '', kind: this.kind, name: this.name, namespace: this.namespace };
  }
}

/** The pods that do a component's work. */
export interface Pods {
  readonly namespace: string;
  readonly labels: StringMap;
  /** The labels that match these pods and no others. */
  readonly selector: StringMap;
  readonly serviceAccountName: string;
  readonly ports: readonly number[];
  readonly services: readonly ComponentService[];
  /** By the names of the Services' ports. */
  readonly endpoints: Readonly<Record<string, Endpoint>>;
}

const hostOf = (service: string, namespace: string): string => `${service}.${namespace}.svc`;

export function endpointOf(serviceName: string, namespace: string, port: number, tls = false): Endpoint {
  const host = hostOf(serviceName, namespace);
  const address = `${host}:${port}`;
  return { serviceName, host, port, address, url: `${tls ? 'https' : 'http'}://${address}` };
}

export const hasLabels = (labels: StringMap, wanted: object): boolean =>
  Object.entries(wanted).every(([key, value]) => labels[key] === value);

const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const IDENTITY = ['app.kubernetes.io/name', 'app.kubernetes.io/instance'];
const listAt = (value: unknown, ...path: string[]): unknown[] => (dig(value, ...path) ?? []) as unknown[];

/** The pods of the first workload among some objects, if there is one. */
export function podsIn(objects: readonly Resource[]): Pods | undefined {
  const workload = objects.find(({ kind }) => WORKLOAD_KINDS.includes(kind))?.toJson();
  if (!workload) return undefined;
  const namespace = workload.metadata.namespace as string;
  const pod = dig(workload, 'spec', 'template');
  const labels = (dig(pod, 'metadata', 'labels') ?? {}) as StringMap;
  const selector = IDENTITY.every((key) => key in labels)
    ? Object.fromEntries(IDENTITY.map((key) => [key, labels[key]]))
    : dig(workload, 'spec', 'selector', 'matchLabels');

  const services: ComponentService[] = [];
  const endpoints: Record<string, Endpoint> = {};
  for (const service of objects.filter(({ kind }) => kind === 'Service').map((each) => each.toJson())) {
    const { name } = service.metadata;
    const selects = dig(service, 'spec', 'selector');
    if (service.metadata.namespace !== namespace || !selects || !hasLabels(labels, selects)) continue;
    const ports = listAt(service, 'spec', 'ports') as { name?: string; port: number }[];
    services.push({ name, namespace, host: hostOf(name, namespace), ports: ports.map(({ port }) => port) });
    for (const each of ports) endpoints[each.name ?? name] ??= endpointOf(name, namespace, each.port);
  }
  return {
    namespace,
    labels,
    selector: selector as StringMap,
    serviceAccountName: (dig(pod, 'spec', 'serviceAccountName') ?? 'default') as string,
    ports: listAt(pod, 'spec', 'containers')
      .flatMap((container) => listAt(container, 'ports'))
      .map((port) => dig(port, 'containerPort') as number),
    services,
    endpoints,
  };
}

/** The pods that an operator makes for a component. */
export function podsOfOperand(operand: Operand, selector: object, serviceAccountName = 'default'): Pods {
  const { namespace, podLabels: labels } = operand;
  const services = (operand.services ?? [])
    .filter(({ ports }) => ports.length > 0)
    .map(({ name, ports }) => ({ name, namespace, host: hostOf(name, namespace), ports }));
  const ports = services.flatMap((service) => service.ports);
  return { namespace, labels, selector: selector as StringMap, serviceAccountName, ports, services, endpoints: {} };
}

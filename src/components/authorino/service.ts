import { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import * as v from '../../values';
import type { Labels } from '../../values/labels';
import type { Instance } from './instance';

/** What one of an instance's Services has besides its name and ports. */
interface ServiceSettings {
  readonly selector: Labels;
  readonly labels?: Labels;
  readonly annotations?: v.Opt<object>;
  readonly when?: v.Condition;
}

/** One of the Services that authorino-operator makes. It is left out when all its ports are off. */
export function servicePart(
  { objects, services, ports }: Instance,
  id: keyof Instance['services'],
  { selector, when = true, ...metadata }: ServiceSettings,
): Part {
  const named = {
    authorization: { grpc: ports.grpc, http: ports.http },
    oidc: { http: ports.oidc },
    metrics: { http: ports.metrics },
  }[id];
  return objects.part(`${id}-service`, Phase.WORKLOADS, {
    apiVersion: 'v1',
    kind: 'Service',
    name: services[id],
    ...metadata,
    spec: {
      selector,
      ports: Object.entries(named).map(([name, port]) =>
        v.when(v.gt(port, 0), { name, port, protocol: 'TCP', targetPort: port }),
      ),
    },
    when: v.and(when, v.or(...Object.values(named).map((port) => v.gt(port, 0)))),
  });
}

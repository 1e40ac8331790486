import type { Subject } from '../../core/check';
import { mention, once, qualified, records, specOf, text } from '../lib/fields';
import { backends, nameOf, operandServices, resolve, webhookServices } from '../lib/references';
import { type Backed, PORT_NAMING, selections } from '../lib/selections';
import { type Pods, portNamesOf } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

/** Undefined where they cannot be known, as for pods that an operator makes. */
type PortNames = { readonly names?: ReadonlySet<unknown> };

const podPorts = once((all: readonly Pods[]): PortNames => {
  const names = new Set<unknown>();
  for (const { spec } of all) {
    if (!spec) return {};
    for (const name of portNamesOf(spec)) names.add(name);
  }
  return all.length > 0 ? { names } : {};
});

const portsOf = (service: Subject) => records(specOf(service).ports);

const servicePorts = once((all: readonly Backed[]): PortNames => {
  if (all.length === 0 || all.some(({ service }) => !service)) return {};
  return { names: new Set(all.flatMap(({ service }) => portsOf(service as Subject).map(({ name }) => name))) };
});

export const missingPort: BuiltInCheck = {
  id: 'missing-port',
  severity: 'warning',
  summary: 'A route, webhook or monitor names a port that its Service lacks, or a Service one that its pods lack.',
  reason: 'Nothing answers there.',
  remedy: 'Name a port that exists, or add it.',
  run(input, report) {
    for (const reference of [...backends(input), ...webhookServices(input)]) {
      const port = reference.written.port ?? (reference.field.at(-1) === 'service' ? 443 : undefined);
      const service = resolve(input, reference);
      if (port === undefined || (service && specOf(service).type === 'ExternalName')) continue;
      const ports = service
        ? portsOf(service).map((entry) => entry.port)
        : operandServices(input).get(qualified(reference.namespace, reference.name));
      if (!ports || (ports as readonly unknown[]).includes(port)) continue;
      const others = ports.length > 0 ? `, only ${ports.join(', ')}` : '';
      const message = `${service ? mention(service) : nameOf(reference)} has no port ${String(port)}${others}`;
      report(reference.from, { field: [...reference.field, 'port'], message });
    }

    for (const { subject, pods, services } of selections(input)) {
      const [list, key] = PORT_NAMING.get(subject.manifest.kind) ?? [];
      if (!list || !key) continue;
      records(specOf(subject)[list]).forEach((entry, index) => {
        const name = text(entry[key]);
        if (!name || ((services ? servicePorts(services) : podPorts(pods)).names?.has(name) ?? true)) return;
        const message = `no ${services ? 'Service' : 'pod'} that it selects has a port named ${name}`;
        report(subject, { field: ['spec', list, index, key], message });
      });
    }
  },
};

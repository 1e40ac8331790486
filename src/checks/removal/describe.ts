import { count, some } from '../../core/count';
import { dig, displayName } from '../../core/manifest';
import { append, items, qualified, text } from '../lib/fields';
import { nameOf, targets } from '../lib/references';
import { indexed, type StackChange } from './change';
import { departedComponents, departedTenants, type RemovalQuestion } from './review';

const MOST_LINES = 20;

/** What a change deletes, and what each of those serves or protects. Policies come first. */
function describeRemoved(change: StackChange): string[] {
  const departed = departedTenants(change);
  const [gone, whole] = [new Set(departed), departedComponents(change)];
  const parts = new Map<string, string[]>();
  for (const { manifest, component, tenant } of change.removed) {
    if (component && !(tenant ? gone.has(tenant) : whole.includes(component)))
      append(parts, tenant ? `tenant ${tenant}` : component, displayName(manifest));
  }
  const own = indexed(change.removed.filter(({ component }) => !component).map(({ manifest }) => manifest));
  const policies = [...targets(own)].map(
    ([{ manifest }, target]) => `${displayName(manifest)}, which applies to ${nameOf(target)}`,
  );
  const others = new Map<string, string[]>();
  for (const { manifest } of own.objects.filter((subject) => !targets(own).has(subject))) {
    const hosts = items(dig(manifest, 'spec', 'hostnames')).flatMap((host) => text(host) ?? []);
    const name = qualified(manifest.metadata.namespace, manifest.metadata.name);
    append(others, manifest.kind, hosts.length > 0 ? `${name} (serving ${some(hosts, 2)})` : name);
  }
  return [
    ...(departed.length > 0 ? [`the key broker of ${count(departed.length, 'tenant')}: ${some(departed, 8)}`] : []),
    ...policies.slice(0, MOST_LINES),
    ...(policies.length > MOST_LINES ? [`${policies.length - MOST_LINES} more policies`] : []),
    ...[...others].map(([kind, names]) => `${kind} ${some(names)}`),
    ...[...parts].slice(0, MOST_LINES).map(([part, names]) => `${some(names, 3)}, of ${part}`),
  ];
}

/** The questions as one text for a person: what would go, and why that may be a mistake. */
export function questionText(change: StackChange, questions: readonly RemovalQuestion[]): string {
  const [whole, lines] = [departedComponents(change), describeRemoved(change)];
  const [first, ...rest] = whole.length > 0 ? [whole.join(', '), ...lines] : lines;
  return [
    `This removes ${first}${rest.length > 0 ? ', and also:' : '.'}`,
    ...rest.map((line) => `  ${line}`),
    ...questions.map(({ message }) => message),
    ...new Set(questions.map(({ remedy }) => `  ${remedy}`)),
  ].join('\n');
}

import type { Finding } from '../../core/finding';
import { groupOf, isRecord, type Manifest } from '../../core/manifest';
import type { Plan, PlanComponent } from '../../core/plan';
import { isOperator } from './contents';

function renamed(value: unknown, from: string, to: string): unknown {
  if (Array.isArray(value)) return value.map((item) => renamed(item, from, to));
  if (!isRecord(value)) return value === from ? to : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, renamed(item, from, to)]));
}

/** Whether resources of its APIs lie in its namespace. Once moved, it might no longer see them. */
function servesItsNamespace({ objects }: Plan, { namespace, crds = [] }: PlanComponent): boolean {
  const groups = new Set(crds.map((name) => name.slice(name.indexOf('.') + 1)));
  return objects.some(
    ({ manifest }) => manifest.metadata.namespace === namespace && groups.has(groupOf(manifest.apiVersion)),
  );
}

/**
 * OLM installs a bundle into one namespace: the stack's, unless no operator is there. This gives the Plan that
 * namespace, and moves into it every operator that can be moved.
 */
export function inOneNamespace(plan: Plan, warn: (finding: Finding) => void): Plan {
  const ids = new Set(plan.objects.filter(isOperator).map(({ component }) => component));
  const operators = plan.components.filter(({ id }) => ids.has(id));
  const { namespace } = operators.find((it) => it.namespace === plan.namespace) ?? operators[0] ?? plan;
  const moved = new Map<string | undefined, string>();
  for (const operator of operators.filter((it) => it.namespace !== namespace)) {
    const stays = servesItsNamespace(plan, operator);
    if (!stays) moved.set(operator.id, operator.namespace);
    warn({
      check: 'options',
      severity: 'warning',
      location: { path: operator.id },
      message:
        `OLM installs a bundle into one namespace, so ${operator.name} ` +
        (stays
          ? `is written beside the bundle: it has resources to serve in ${operator.namespace}`
          : `runs in ${namespace} and not in ${operator.namespace}, and treats that namespace as its own`),
      remedy: 'For a bundle that installs it in its own namespace, give it a stack of its own.',
    });
  }
  const objects = plan.objects.map((object) => {
    const from = moved.get(object.component);
    if (!from || object.manifest.kind === 'Namespace') return object;
    const { name } = object.manifest.metadata;
    const manifest = renamed(object.manifest, from, namespace) as Manifest;
    return { ...object, manifest: { ...manifest, metadata: { ...manifest.metadata, name } } };
  });
  return { ...plan, namespace, objects };
}

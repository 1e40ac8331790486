import { dig, type Manifest } from '../../core/manifest';
import type { Cluster } from '../client/cluster';
import { CONFIG_MAP, type FieldSet, listAt, type Live, mapAt, ref, SECRET, textAt } from '../objects';
import { aboutItem, below, ourFields } from './fields';
import { lastingWriters, needsAdoption } from './adopt';

/** A workload's variables. One that comes from a Secret or from the pod has no value here, so that none is printed. */
export type Environment = ReadonlyMap<string, string | undefined>;

type Container = Record<string, unknown>;

const CONTAINERS = ['spec', 'template', 'spec', 'containers'];

export const containersOf = (workload: Manifest): Container[] => listAt(workload, ...CONTAINERS);

/** The part of a field set that is about one variable of a container. */
function aboutVariable(set: FieldSet, container: Container, variable: unknown): FieldSet | undefined {
  return aboutItem(below(aboutItem(below(set, ...CONTAINERS), container), 'env'), variable);
}

/** Whether the stack itself gave a variable its present value. */
export function setByUs(live: Live, name: string): boolean {
  return containersOf(live).some((container) => {
    const fields = aboutVariable(ourFields(live), container, { name });
    return (below(fields, 'value') ?? below(fields, 'valueFrom')) !== undefined;
  });
}

/** The containers' `env` and `envFrom` once the manifest is applied: the stack's, and what others' edits hold in place. */
export function containersAfter(manifest: Manifest, live: Live | undefined, inventory: string): Container[] {
  if (!live) return containersOf(manifest);
  const lasting = lastingWriters(live, needsAdoption(live, inventory)).map(({ fieldsV1 }) => fieldsV1);
  return containersOf(manifest).map((container) => {
    const old = containersOf(live).find(({ name }) => name === container.name);
    // Whoever changed only the value of the installer's variable does not keep it from being removed.
    const kept = listAt(old, 'env').filter((variable) =>
      lasting.some((set) => below(aboutVariable(set, container, variable), 'name')),
    );
    const keepsSources = lasting.some((set) => below(aboutItem(below(set, ...CONTAINERS), container), 'envFrom'));
    return {
      env: [...kept, ...listAt(container, 'env')],
      envFrom: container.envFrom ?? (keepsSources ? old?.envFrom : undefined),
    };
  });
}

/** What containers see, with the ConfigMaps that they name looked up. */
export async function environmentOf(
  cluster: Cluster,
  containers: readonly Container[],
  namespace: string | undefined,
): Promise<Environment> {
  const dataOf = async (type: typeof SECRET, reference: unknown) => {
    const name = textAt(reference, 'name');
    return mapAt(name && (await cluster.get(ref(type, name, namespace))), 'data');
  };
  const variables = new Map<string, string | undefined>();
  for (const container of containers) {
    for (const source of listAt(container, 'envFrom')) {
      const prefix = textAt(source, 'prefix') ?? '';
      for (const [key, value] of Object.entries(await dataOf(CONFIG_MAP, source.configMapRef)))
        variables.set(prefix + key, value);
      for (const key of Object.keys(await dataOf(SECRET, source.secretRef))) variables.set(prefix + key, undefined);
    }
    for (const variable of listAt(container, 'env')) {
      const key = dig(variable, 'valueFrom', 'configMapKeyRef');
      const value = variable.valueFrom
        ? textAt(await dataOf(CONFIG_MAP, key), textAt(key, 'key') ?? '')
        : (textAt(variable, 'value') ?? '');
      variables.set(String(variable.name), value);
    }
  }
  return variables;
}

/** What the hints read an instance's objects with. They may have been edited, so nothing here counts on a shape. */
import { DEPLOYMENT, is, listAt, mapAt } from '../../cluster/objects';
import type { Manifest } from '../../core/manifest';

type Fields = Record<string, unknown>;

export function parsed(json: unknown): unknown {
  try {
    return JSON.parse(String(json));
  } catch {
    return undefined;
  }
}

export const someOf = <T>(items: readonly T[]): readonly T[] | undefined => (items.length > 0 ? items : undefined);
export const textsAt = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

export class Reading {
  readonly pod: Fields;
  readonly container: Fields;

  constructor(readonly objects: readonly Manifest[]) {
    const deployment = objects.find((each) => is(each, DEPLOYMENT));
    this.pod = mapAt(deployment, 'spec', 'template', 'spec');
    this.container = listAt(this.pod, 'containers')[0] ?? {};
  }

  /** The object of a kind whose name ends so. */
  find(kind: string, ending = ''): Manifest | undefined {
    return this.objects.find((each) => each.kind === kind && each.metadata.name.endsWith(ending));
  }

  volume(name: string): Fields | undefined {
    return listAt(this.pod, 'volumes').find((each) => each.name === name);
  }

  mountPathOf(volume: unknown): string {
    return String(listAt(this.container, 'volumeMounts').find(({ name }) => name === volume)?.mountPath);
  }

  /** The Secret and the key that a variable comes from. */
  secretOf(variable: string): Fields {
    const found = listAt(this.container, 'env').find(({ name }) => name === variable);
    return mapAt(found, 'valueFrom', 'secretKeyRef');
  }

  /** Every value of a flag, written as `--name=value` or as two arguments. A container has each dollar sign twice. */
  flags(name: string): string[] {
    const args = textsAt(this.container.args);
    return args
      .flatMap((arg, index) => {
        if (arg === `--${name}`) return args[index + 1] ?? [];
        return arg.startsWith(`--${name}=`) ? arg.slice(name.length + 3) : [];
      })
      .map((value) => value.replaceAll('$$', '$'));
  }
}

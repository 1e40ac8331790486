import { isRecord, type Manifest } from '../../core/manifest';
import type { Fields } from '../lib/fields';
import { type Fault, quote, typeRemedy } from '../schema/fault';
import { RULES } from './rules';
import { Judge } from './rules/judge';
import { SCALARS } from './scalars';
import type { FieldType, Struct } from './types';
import { unknownField } from './unknown-field';

/** The field of each struct that `invalid-selector` reports on. */
const SELECTORS = new Map([
  ...[
    'Service',
    'PodDisruptionBudget',
    'Deployment',
    'StatefulSet',
    'DaemonSet',
    'ReplicaSet',
    'ReplicationController',
    'Job',
  ].map((kind) => [`${kind}Spec`, 'selector'] as const),
  ['NetworkPolicySpec', 'podSelector'],
]);

class Decoder {
  readonly faults: Fault[] = [];
  readonly #path: (string | number)[] = [];
  readonly #judge: Judge;

  constructor(
    private readonly manifest: Manifest,
    private readonly source: string,
    private readonly exact: boolean,
  ) {
    this.#judge = new Judge(manifest, this.#path, this.faults);
  }

  struct(value: Fields, struct: Struct): void {
    const path = this.#path;
    for (const key in value) {
      const [type, given] = [struct.fields.get(key), value[key]];
      if (given === undefined) continue;
      if (!type)
        this.faults.push({ field: [...path, key], ...unknownField(struct, key, this.source, this.exact, value) });
      else if (given !== null && !this.#hasOwnCheck(struct, key, given)) this.#child(key, given, type);
    }
    RULES.get(struct.name)?.(this.#judge.at(value, struct), value);
  }

  /** Whether `invalid-metadata` or `invalid-selector` reports on a field. */
  #hasOwnCheck({ name }: Struct, key: string, given: unknown): boolean {
    if (key === 'metadata') return this.#path.length === 0;
    if (key === 'labels' || key === 'annotations') return this.#path.at(-2) === 'template' && isRecord(given);
    return (key === 'selector' || key === 'podSelector') && SELECTORS.get(name) === key;
  }

  #child(key: string | number, value: unknown, type: FieldType): void {
    if (typeof type === 'string') {
      const [expected, test] = SCALARS[type];
      if (value != null && !test(value)) this.#mistyped([...this.#path, key], expected, value);
      return;
    }
    this.#path.push(key);
    if ('items' in type) {
      if (Array.isArray(value)) value.forEach((item, index) => this.#child(index, item, type.items));
      else if (value != null) this.#mistyped([...this.#path], 'a list', value);
    } else if (value != null && !isRecord(value)) this.#mistyped([...this.#path], 'a mapping', value);
    else if ('values' in type) for (const name in value) this.#child(name, value[name], type.values);
    // A null in a list is an item with nothing set.
    else this.struct(value ?? {}, type);
    this.#path.pop();
  }

  #mistyped(field: Fault['field'], expected: string, value: unknown): void {
    const found = this.manifest.kind === 'Secret' ? '' : `, not ${quote(value)}`;
    const remedy =
      expected === 'base64'
        ? "Encode the value. A Secret takes plain text under stringData, and a ConfigMap's is under data."
        : typeRemedy(value, expected === 'a string');
    this.faults.push({ field, message: `must be ${expected}${found}`, remedy });
  }
}

/**
 * Why the API server would refuse to create an object of one of its own kinds. Its metadata, selector and status are left out.
 * @param source where the struct is from, for messages
 * @param exact whether the struct has the very fields of the user's cluster
 */
export function builtInFaults(manifest: Manifest, struct: Struct, source: string, exact: boolean): Fault[] {
  const decoder = new Decoder(manifest, source, exact);
  decoder.struct(manifest, struct);
  return decoder.faults;
}

/** A small seeded generator, so that a disagreement can be replayed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const STRINGS = [
  '',
  'a',
  'A',
  'a b',
  '1',
  '1d',
  '10s',
  '0s',
  '-1',
  'é😀',
  'a\n',
  '/',
  '/a//b',
  '*',
  '*.a.b',
  'a.b/c',
  '1.2.3.4',
  'https://a.b',
  'Gateway',
  'HTTPRoute',
  'Service',
  'gateway.networking.k8s.io',
  'HTTP',
  'HTTPS',
  '100Mi',
  '2024-01-01T00:00:00Z',
  'x'.repeat(64),
  'x'.repeat(254),
];
const NUMBERS = [0, 1, 2, -1, 80, 301, 443, 1.5, 65536, 2 ** 31, 2 ** 40];
const ANYTHING = [null, true, false, 7, 0.5, 'text', [], {}, [null], ['a'], [{}], { a: 1 }];

const METADATA: Record<string, unknown[]> = {
  name: ['A', 'a_b', 'a.b', '-a', 'a..b', 'x'.repeat(253), 'x'.repeat(254), '', 1],
  generateName: ['a-', 'A-', 'AB-', 'a.'],
  labels: [
    { a: 1 },
    { a: null },
    { 'a/b/c': '' },
    { 'A.b/c': '' },
    { a: 'b c' },
    { 'a.b/C_d': 'E.f' },
    { a: 'x'.repeat(64) },
    [],
    null,
  ],
  annotations: [
    { 'A.b/c': 'any text' },
    { a: true },
    { 'a b': '' },
    { a: 'x'.repeat(262_143) },
    { a: 'x'.repeat(262_144) },
  ],
  finalizers: [['a.b/c'], ['plain'], ['a b'], [1], 'a', ['orphan', 'foregroundDeletion']],
  ownerReferences: [[{ apiVersion: 'v1', kind: 'Pod', name: 'a', uid: '1' }], [{ name: 'a' }]],
  creationTimestamp: [null, '2024-01-01T00:00:00Z', 'yesterday'],
  generation: [3, '3'],
  label: [{}, null],
};

/** Changes manifests at random, led by their schema so that it reaches fields which no sample sets. */
export class Mutator {
  constructor(private readonly random: () => number) {}

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)]!;
  }

  mutate(sample: any, schema: any): any {
    const object = JSON.parse(JSON.stringify(sample));
    if (this.random() < 0.06) {
      const key = this.pick(Object.keys(METADATA));
      object.metadata[key] = this.pick(METADATA[key]!);
      return object;
    }
    do this.change(object, schema);
    while (this.random() < 0.25);
    return object;
  }

  private change(object: any, rootSchema: any): void {
    const places: { holder: any; key: string | number; schema: any }[] = [];
    const collect = (holder: any, key: string | number, schema: any): void => {
      places.push({ holder, key, schema });
      const value = holder[key];
      if (Array.isArray(value)) value.forEach((_item, index) => collect(value, index, schema?.items));
      else if (value && typeof value === 'object') {
        for (const name in value) collect(value, name, schema?.properties?.[name] ?? schema?.additionalProperties);
      }
    };
    const top = this.random() < 0.04 ? 'status' : 'spec';
    collect(object, top, rootSchema.properties[top]);

    const roll = this.random();
    const growable = places.filter(
      ({ holder, key, schema }) => schema?.properties && holder[key]?.constructor?.name === 'Object',
    );
    if (roll < 0.4 && growable.length > 0) {
      const { holder, key, schema } = this.pick(growable);
      const name = this.pick(Object.keys(schema.properties));
      holder[key][name] = this.invent(schema.properties[name], 0);
      return;
    }
    const { holder, key, schema } = this.pick(places);
    const value = holder[key];
    if (roll < 0.6) holder[key] = this.invent(schema, 0);
    else if (roll < 0.72) void (Array.isArray(holder) ? holder.splice(key as number, 1) : delete holder[key]);
    else if (roll < 0.8) holder[key] = null;
    else if (roll < 0.88) holder[key] = JSON.parse(JSON.stringify(this.pick(ANYTHING)));
    else if (Array.isArray(value) && value.length > 0) value.push(JSON.parse(JSON.stringify(this.pick(value))));
    else if (typeof value === 'string')
      holder[key] = this.pick([value.toUpperCase(), `${value} `, value.slice(1), `${value}\n`]);
    else if (value && typeof value === 'object' && !Array.isArray(value)) value.unheardOf = this.pick(ANYTHING);
    else holder[key] = this.pick(NUMBERS);
  }

  /** A value of the right type, which may or may not meet the rest of the schema. */
  private invent(schema: any, depth: number): unknown {
    if (schema?.enum) return this.pick(schema.enum);
    if (schema?.['x-kubernetes-int-or-string']) return this.pick<unknown>([...NUMBERS, '10%', '1Gi', 'a']);
    switch (schema?.type) {
      case 'string':
        return this.random() < 0.4 ? 'a' : this.pick(STRINGS);
      case 'integer':
      case 'number':
        return this.pick(NUMBERS);
      case 'boolean':
        return this.random() < 0.5;
      case 'array':
        return Array.from({ length: this.pick([0, 1, 1, 2]) }, () => this.invent(schema.items, depth + 1));
      case 'object': {
        if (!schema.properties)
          return this.random() < 0.3 ? {} : { a: this.invent(schema.additionalProperties, depth + 1) };
        const names = Object.keys(schema.properties).filter(
          (name) => schema.required?.includes(name) || this.random() < 0.35 / (depth + 1),
        );
        return Object.fromEntries(names.map((name) => [name, this.invent(schema.properties[name], depth + 1)]));
      }
      default:
        return JSON.parse(JSON.stringify(this.pick(ANYTHING)));
    }
  }
}

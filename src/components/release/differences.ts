/** How one operator's objects in a release differ from the built-in ones, as short phrases. */
import { isDeepStrictEqual } from 'node:util';
import { dig, isRecord, type Manifest } from '../../core/manifest';
import { withoutScheme } from '../../images/reference';
import { json } from '../../values';
import { managerOf, mapsAt } from './model';
import { isCrd } from './programs';

/** Upstream's, which no pod reads and the built-in lines leave out. */
const UNUSED = ['ConfigMap manager-config', 'ConfigMap limitador-operator-manager-config'];
const RULES_OF_A_FIELD = [
  'type',
  'enum',
  'pattern',
  'default',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];
const SHOWN = 4;

type Facts = Map<string, unknown>;

function fieldsOf(schema: unknown, path: string, facts: Facts): void {
  if (!isRecord(schema)) return;
  const required = ((schema.required ?? []) as string[]).toSorted();
  facts.set(path, [
    required,
    ...RULES_OF_A_FIELD.map((key) =>
      key === 'enum' ? (schema.enum as unknown[] | undefined)?.toSorted() : schema[key],
    ),
  ]);
  for (const [key, field] of Object.entries(schema.properties ?? {})) fieldsOf(field, `${path}.${key}`, facts);
  fieldsOf(schema.items, `${path}[]`, facts);
  fieldsOf(schema.additionalProperties, `${path}.*`, facts);
}

/** What matters of an object, by names that a reader can look up. */
function factsOf(manifest: Manifest): Facts {
  const facts: Facts = new Map();
  if (isCrd(manifest)) {
    for (const version of mapsAt(manifest, 'spec', 'versions').filter(({ served }) => served)) {
      fieldsOf(dig(version, 'schema', 'openAPIV3Schema'), String(version.name), facts);
    }
  }
  for (const rule of mapsAt(manifest, 'rules') as Record<string, string[] | undefined>[]) {
    const resources = (rule.resources ?? []).flatMap((name) =>
      (rule.apiGroups ?? []).map((group) => (group ? `${name}.${group}` : name)),
    );
    for (const target of [...resources, ...(rule.nonResourceURLs ?? [])]) {
      for (const verb of rule.verbs ?? []) facts.set(`${verb} ${rule.resourceNames ? 'some ' : ''}${target}`, true);
    }
  }
  for (const { name, port } of mapsAt(manifest, 'spec', 'ports')) facts.set(`port ${String(name)}`, port);
  for (const { kind, name } of mapsAt(manifest, 'subjects')) facts.set(`subject ${String(kind)} ${String(name)}`, true);
  if (manifest.roleRef) facts.set('role', dig(manifest, 'roleRef', 'name'));
  for (const key of Object.keys(manifest.data ?? {})) facts.set(`key ${key}`, true);
  if (manifest.kind !== 'Deployment') return facts;

  const manager = managerOf(manifest);
  const pod = dig(manifest, 'spec', 'template', 'spec');
  for (const key of ['image', 'command', 'resources', 'livenessProbe', 'readinessProbe'])
    facts.set(key, manager[key] ?? '');
  for (const arg of (manager.args ?? []) as (string | undefined)[]) if (arg) facts.set(arg, true);
  for (const { name, value, valueFrom } of mapsAt(manager, 'env'))
    facts.set(String(name), valueFrom ?? withoutScheme(String(value)));
  for (const { name, containerPort } of mapsAt(manager, 'ports')) facts.set(`port ${String(name)}`, containerPort);
  for (const key of ['containers', 'initContainers', 'volumes']) {
    for (const { name } of mapsAt(pod, key)) facts.set(`${key.slice(0, -1)} ${String(name)}`, true);
  }
  return facts;
}

function listed(verb: string, names: readonly string[]): string[] {
  // A field that is new takes all that is below it along.
  const roots = names.filter(
    (name) =>
      verb === 'changes' ||
      !names.some((other) => /^[.[]/.test(name.startsWith(other) ? name.slice(other.length) : '')),
  );
  const rest = roots.length > SHOWN ? ` and ${roots.length - SHOWN} more` : '';
  return roots.length > 0 ? [`${verb} ${roots.slice(0, SHOWN).join(', ')}${rest}`] : [];
}

export function differences(builtIn: readonly Manifest[], released: readonly Manifest[]): string[] {
  const byName = (all: readonly Manifest[]) =>
    new Map(all.map((each) => [`${isCrd(each) ? 'CRD' : each.kind} ${each.metadata.name}`, each]));
  const [ours, theirs] = [byName(builtIn), byName(released)];
  const missingFrom = (map: ReadonlyMap<string, unknown>, other: ReadonlyMap<string, unknown>): string[] =>
    [...other.keys()].filter((key) => !map.has(key));
  const changed = [...theirs].flatMap(([name, manifest]) => {
    const twin = ours.get(name);
    if (!twin) return [];
    const [before, after] = [factsOf(twin), factsOf(manifest)];
    const altered = [...after.keys()].filter(
      (key) => before.has(key) && !isDeepStrictEqual(json(before.get(key)), json(after.get(key))),
    );
    const phrases = [
      ...listed('adds', missingFrom(before, after)),
      ...listed('lacks', missingFrom(after, before)),
      ...listed('changes', altered),
    ];
    return phrases.length > 0 ? [`${name}: ${phrases.join('; ')}`] : [];
  });
  const added = missingFrom(ours, theirs).filter((name) => !UNUSED.includes(name));
  const objects = (verb: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${verb} ${names.join(', ')}`] : [];
  return [...objects('adds', added), ...objects('lacks', missingFrom(theirs, ours)), ...changed];
}

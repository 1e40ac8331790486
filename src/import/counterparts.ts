/** An installed object beside the one that a component renders for it, and how the two differ. */
import type { ObjectPatch, StackOptions } from '../../imports/options';
import {
  bodyOf,
  type Field,
  fieldsOf,
  flagsOf,
  isEmptyMap,
  isSame,
  isSetting,
  valueAt,
} from '../cluster/migrate/setting-fields';
import { isCustom, type Live } from '../cluster/objects';
import { holdsSettings } from '../cluster/ownership/adopt';
import { below, otherWriters } from '../cluster/ownership/fields';
import { withoutForeign } from '../cluster/rollout/desired';
import type { Section } from '../components/base/section';
import { dig, isKind, isRecord, type Manifest } from '../core/manifest';
import type { ForeignFields } from '../core/plan';
import { serialize } from '../serializer';
import { SLIGHT, type Target } from './fit';
import { isStored } from './input';
import { declared } from './own-objects';
import { renderSection } from './rendering';
import { patchBetween, withValue } from './values';

/** The settings of an installed object, and the part of a component that is to have them. */
export interface Counterpart {
  readonly section: Section;
  readonly part: string;
  /** It depends on the rendering, since a default of the API server counts once the stack would change it. */
  readonly wantedOf: (ours: Manifest | undefined) => Manifest;
}

/** The shared options that only change fields. Most others add objects, which an install cannot be said to lack. */
export const SHARED = ['containerRegistry', 'imagePullPolicy', 'imagePullSecrets'];

/** By what each costs: a setting that is lost, and one that appears. A resource's also restart its pods. */
const WEIGHTS = { resource: { lost: 400, added: 100 }, other: { lost: 200, added: SLIGHT } };

/** The field manager of every Go operator that does not choose a name. */
const OPERATOR = 'manager';
/** Annotations that Kubernetes, OpenShift and this package write. */
const RECORDED = /^(deployment\.kubernetes\.io|(.*\.)?openshift\.io|cdk8s-umbrella)\/(?!serving-cert-secret-name)/;

export const foreignOf = (manifest: Manifest, all: readonly ForeignFields[] = []): ForeignFields[] =>
  all.filter((fields) => isKind(manifest, fields));

/** An installed object, less all that is nobody's setting. */
export function settingsOf(
  installed: Manifest,
  ours: Manifest | undefined,
  foreign: readonly ForeignFields[],
): Manifest {
  const { name, labels = {}, annotations = {} } = declared(installed).metadata;
  const own = (map: object, pattern: RegExp) => Object.entries(map).filter(([key]) => !pattern.test(key));
  const metadata = {
    name,
    // On the other objects the labels are upstream's, which the stack has its own version of.
    labels: Object.fromEntries(isCustom(installed) ? own(labels, /^app\.kubernetes\.io\//) : []),
    annotations: Object.fromEntries(own(annotations, RECORDED)),
  };
  const head = { apiVersion: installed.apiVersion, kind: installed.kind, metadata };
  if (holdsSettings(installed))
    return { ...head, ...(serialize(bodyOf(withoutOperators(installed, foreign))) as object) };
  const stated = fieldsOf(ours ? bodyOf(ours) : {});
  return [...fieldsOf(bodyOf(installed))]
    .filter(([path, field]) => isSetting(installed, field, stated.has(path)))
    .reduce((manifest, [, { steps }]) => copyField(manifest, installed, steps), head as Manifest);
}

/** Mounts of one volume share a name, so they go as a whole list. */
function copyField(to: Manifest, from: Manifest, steps: Field['steps']): Manifest {
  const whole = steps.includes('volumeMounts') ? steps.slice(0, steps.indexOf('volumeMounts') + 1) : steps;
  return withValue(to, whole, valueAt(from, whole));
}

/** An operator writes some fields, and writes others back empty. They are settings only where a person set them. */
function withoutOperators(installed: Manifest, foreign: readonly ForeignFields[]): Manifest {
  if (!isStored(installed) || !isCustom(installed)) return installed;
  const operators = [OPERATOR, ...foreign.map(({ manager }) => manager)];
  const people = otherWriters(installed as Live).filter(({ manager }) => !operators.includes(manager));
  const isSet = (steps: string[]): boolean => {
    if (installed.metadata.managedFields) return people.some(({ fieldsV1 }) => below(fieldsV1, ...steps));
    return [...fieldsOf({ value: dig(installed, ...steps) }).values()].some(({ value }) => !isEmptyMap(value));
  };
  const spec = isRecord(installed.spec) ? installed.spec : {};
  return [
    ...foreign.flatMap(({ pointers }) => pointers.map((pointer) => pointer.split('/').slice(1))),
    ...Object.keys(spec).flatMap((key) => (isEmptyMap(spec[key]) ? [['spec', key]] : [])),
  ]
    .filter((steps) => !isSet(steps))
    .reduce((manifest, steps) => withValue(manifest, steps, undefined), installed);
}

const compared = (manifest: Manifest) => fieldsOf({ ...bodyOf(manifest), name: manifest.metadata.name });

/** Each way in which a rendered object differs from what is wanted, with its weight. */
function differences(wanted: Manifest, ours: Manifest | undefined): Map<string, number> {
  const { lost, added } = holdsSettings(wanted) ? WEIGHTS.resource : WEIGHTS.other;
  const [theirs, mine] = [compared(wanted), ours ? compared(ours) : new Map<string, Field>()];
  const found = new Map<string, number>();
  for (const [path, field] of theirs) {
    const other = mine.get(path);
    if (isSame(field, other) || (isEmptyMap(field.value) && valueAt(ours, field.steps) !== undefined)) continue;
    // Each flag has its own option.
    const [flags, given] = [flagsOf(field), (other && flagsOf(other)) ?? []];
    if (!flags) found.set(path, lost);
    else
      for (const flag of new Set([...flags, ...given])) {
        if (flags.includes(flag) !== given.includes(flag)) found.set(`${path} ${flag}`, lost);
      }
  }
  for (const [path, { value }] of mine) if (!theirs.has(path) && !isEmptyMap(value)) found.set(path, added);
  return found;
}

/** @param hasOperator whether the operator is among them. The shared options reach every operator, so a resource alone does not tell. */
export function operatorTarget(section: Section, counterparts: readonly Counterpart[], hasOperator: boolean): Target {
  const parts = counterparts.map(({ part }) => part);
  const compare = (options: StackOptions) => {
    const { objects: rendered, refused, size } = renderSection(section, options, parts);
    const objects = new Map(
      counterparts.map(({ part, wantedOf }) => [part, [wantedOf(rendered.get(part)), rendered.get(part)] as const]),
    );
    const all = [...objects].flatMap(([part, pair]) =>
      [...differences(...pair)].map(([key, weight]) => [`${part} ${key}`, weight] as const),
    );
    return { objects, differences: new Map(all), refused, size };
  };
  return { section, parts, shared: hasOperator ? SHARED : [], compare };
}

/** The patch that gives a rendered object the settings that its options did not. */
export function patchFor(wanted: Manifest, ours: Manifest, foreign: readonly ForeignFields[]): ObjectPatch | undefined {
  let result: Manifest = ours;
  if (holdsSettings(wanted)) result = { ...ours, ...bodyOf(withoutForeign(wanted, foreign)) };
  else {
    const [theirs, mine] = [fieldsOf(bodyOf(wanted)), fieldsOf(bodyOf(ours))];
    for (const [path, field] of theirs) {
      // A variable has a value or a source, and never both.
      const end = field.steps.includes('env') ? field.steps.indexOf('env') + 2 : undefined;
      if (!isSame(field, mine.get(path))) result = copyField(result, wanted, field.steps.slice(0, end));
    }
    // Empty resources mean the default to the option, and no limits to the pod.
    for (const { steps } of mine.values()) {
      const resources = steps.slice(0, steps.indexOf('resources') + 1);
      if (resources.length > 0) result = withValue(result, resources, valueAt(wanted, resources));
    }
  }
  for (const map of ['labels', 'annotations'] as const) {
    for (const [key, value] of Object.entries(wanted.metadata[map] ?? {}))
      result = withValue(result, ['metadata', map, key], value);
  }
  const patch = patchBetween(ours, result);
  return patch.length > 0 ? { kind: ours.kind, name: ours.metadata.name, patch } : undefined;
}

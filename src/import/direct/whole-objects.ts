/**
 * Servers in direct mode and tenants, whose objects an earlier stack wrote. Unlike an operator's, which come from
 * upstream, every field of these is to come back.
 */
import type { ObjectPatch, StackOptions } from '../../../imports/options';
import { isNamedList, valueAt } from '../../cluster/migrate/setting-fields';
import { label } from '../../cluster/objects';
import { withoutForeign } from '../../cluster/rollout/desired';
import { displayName, identityOf, isRecord, type Manifest } from '../../core/manifest';
import { DEFAULT_VERSION } from '../../core/releases';
import { normalize } from '../../options/normalize';
import { foreignOf, SHARED } from '../counterparts';
import type { Outcome, Target } from '../fit';
import { HEADINGS, type Note } from '../input';
import type { Hint } from '../option-places';
import { type Renderable, renderSection } from '../rendering';
import { patchBetween, withValue } from '../values';
import { asApplied } from './as-applied';

/** Less than a setting that an operator would lose, since a patch can hold it. */
const WEIGHT = 50;

export const instanceOf = (manifest: Manifest): string | undefined => label(manifest, 'app.kubernetes.io/instance');

/** The labels that all instances of a program share. Empty for an object that a controller made. */
export function programOf(manifest: Manifest): string {
  if (manifest.metadata.ownerReferences) return '';
  return ['name', 'component', 'part-of'].map((key) => label(manifest, `app.kubernetes.io/${key}`)).join();
}

/** Each line of each value, with its place. Whatever is right of a file or of a list then counts, and not only the whole. */
function leavesOf(value: unknown, place: string): string[] {
  if (isNamedList(value)) return value.flatMap((item) => leavesOf(item, `${place}[${item.name}]`));
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, `${place}[]`));
  if (isRecord(value)) return [place, ...Object.keys(value).flatMap((key) => leavesOf(value[key], `${place}.${key}`))];
  return String(value)
    .split(/\n|,(?=")/)
    .map((line) => `${place}=${line}`);
}

/** How an object of the input differs from a rendered one. Either may be missing. */
function compareOne(key: string, found: Manifest | undefined, ours: Manifest | undefined) {
  const wanted = found && asApplied(found, ours);
  const [a, b] = [wanted, ours].map((each) => new Set(each ? leavesOf(each, key) : [])) as [Set<string>, Set<string>];
  return { wanted, leaves: [...a, ...b].filter((leaf) => a.has(leaf) !== b.has(leaf)) };
}

/** @param labelled the objects of the input that have the instance's labels */
export function wholeTarget(section: Renderable, labelled: readonly Manifest[], hints: readonly Hint[]): Target {
  const theirs = new Map(labelled.map((each) => [identityOf(each), each]));
  // A trial changes few objects, so the others need no second look.
  const known = new Map<string, ReturnType<typeof compareOne>>();
  const compared = (key: string, ours: Manifest | undefined) => {
    const text = key + JSON.stringify(ours);
    if (!known.has(text)) known.set(text, compareOne(key, theirs.get(key), ours));
    return known.get(text) as ReturnType<typeof compareOne>;
  };

  function compare(given: StackOptions): Outcome {
    const context = { release: given.version ?? DEFAULT_VERSION, locate: () => ({}) };
    const { value, findings } = normalize(section.definition.schema, valueAt(given, section.path), context);
    const [objects, differences] = [new Map<string, [Manifest, Manifest | undefined]>(), new Map<string, number>()];
    if (findings.some(({ severity }) => severity === 'error')) return { objects, differences, refused: true };

    const { objects: rendered, identities, refused } = renderSection(section, withValue(given, section.path, value));
    const results = new Map<string, ReturnType<typeof compareOne>>();
    for (const [part, key] of identities) {
      const ours = rendered.get(part);
      const result = compared(key, ours);
      if (result.wanted) objects.set(part, [result.wanted, ours]);
      if (ours) results.set(key, result);
    }
    for (const key of theirs.keys()) if (!results.has(key)) results.set(key, compared(key, undefined));
    for (const { leaves } of results.values()) for (const leaf of leaves) differences.set(leaf, WEIGHT);
    return { objects, differences, refused };
  }
  // The version comes first, since the registry is read from what stands before an image's name and tag.
  return { section, shared: ['trusteeVersion', 'openshift', ...SHARED], hints, compare };
}

/** What is left once the options are found. */
export interface Remainder {
  /** The objects of the input that the component stands for. */
  readonly replaced: readonly Manifest[];
  readonly patches: readonly ObjectPatch[];
  readonly notes: readonly Note[];
}

/** @param input by identity. An object that has lost its labels is there too, and the stack cannot hold it twice. */
export function wholeRemainder(
  section: Renderable,
  options: StackOptions,
  input: ReadonlyMap<string, Manifest>,
): Remainder {
  const [replaced, patches, notes]: [Manifest[], ObjectPatch[], Note[]] = [[], [], []];
  const { objects, describe } = renderSection(section, options);
  const { foreignFields } = describe();
  for (const ours of objects.values()) {
    const found = input.get(identityOf(ours));
    if (!found) {
      notes.push({ heading: HEADINGS.review, text: `The input lacks ${displayName(ours)}, which the stack adds.` });
      continue;
    }
    replaced.push(found);
    const foreign = foreignOf(ours, foreignFields);
    const patch = patchBetween(withoutForeign(ours, foreign), withoutForeign(asApplied(found, ours), foreign));
    const { name, namespace } = ours.metadata;
    if (patch.length > 0) patches.push({ kind: ours.kind, name, ...(namespace && { namespace }), patch });
  }
  return { replaced, patches, notes };
}

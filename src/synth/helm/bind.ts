/** Joins components' templates to the Plan's objects. */
import type { Schema } from '../../apis/schema';
import type { ComponentTemplate } from '../../tree/definition';
import { dig } from '../../core/manifest';
import type { PlanObject } from '../../core/plan';
import { DEFAULT_VERSION, patchesOf } from '../../core/releases';
import * as v from '../../values';
import type { OptionRule } from '../../values/settings';
import { Memo } from './memo';
import { type ChartObject, keyOfObject, type Values } from './model';
import { classify, lifecycleRules } from './options';
import { type Compute, withPatches } from './patches';
import { PathSet } from './path-set';
import { fingerprintOf, keyOf } from './template/keys';
import { type Path, refsOf, RELEASE, substitution } from './template/tree';

/** Objects and rules in which every option is still open, and how each may be treated. */
export interface Binding {
  readonly objects: readonly ChartObject[];
  readonly rules: readonly OptionRule[];
  readonly bound: readonly Path[];
  readonly fixed: readonly Path[];
  /** The options that the app's patches leave without effect, or that its objects rely on, which are fixed too. */
  readonly covered: readonly Path[];
}

type Options = Readonly<Record<string, unknown>>;

/**
 * A component's parts as they are in the Plan, where it has them.
 * @param made its objects there, if it is on.
 * @param valueOf what a value comes to with the options that those were made from.
 */
export function bind(
  template: ComponentTemplate,
  made: readonly PlanObject[] | undefined,
  valueOf: Compute,
  memo: Memo,
  folder = template.name,
): Binding {
  const { chart, perTenant, enabled, usage } = template;
  const byPart = new Map(made?.map((object) => [object.part, object]));
  const covered: Path[] = [];
  let differs = false;
  const objects = template.parts.flatMap(({ id, phase, manifest, when = true }): ChartObject[] => {
    const actual = byPart.get(id);
    // The app has taken this one out of the tree.
    if (made && !actual && valueOf(when) === true) return ((differs = true), []);
    const patched = actual ? withPatches(manifest, actual.manifest, valueOf) : { manifest, covered: [] };
    differs ||= patched.manifest !== manifest || (actual !== undefined && valueOf(when) !== true);
    covered.push(...patched.covered);
    const { apiVersion, kind } = actual?.manifest ?? manifest;
    return [
      {
        file: chart || perTenant ? id : `${folder}/${id}`,
        phase: actual?.phase ?? phase,
        chart,
        ours: true,
        apiVersion,
        kind,
        manifest: patched.manifest,
        when: v.and(enabled, when),
      },
    ];
  });
  // Only a verified template makes every difference from the Plan's objects a patch of the app's. With no difference,
  // it is enough that one like it was verified for another stack.
  if (differs) template.verify?.();
  else memo.once(`verified ${keyOfParts(template)}`, () => (template.verify?.(), true));
  const rules =
    enabled === true
      ? usage.rules
      : usage.rules.map((rule) => ({ ...rule, condition: v.and(enabled, rule.condition) }));
  return { objects, rules, covered, fixed: usage.fixed as Path[], bound: usage.bound as Path[] };
}

const partKeys = new WeakMap<ComponentTemplate, string>();

function keyOfParts(template: ComponentTemplate): string {
  let key = partKeys.get(template);
  if (key === undefined) {
    const trees = [template.enabled, ...template.parts.flatMap(({ when, manifest }) => [when, manifest])];
    partKeys.set(template, (key = keyOf(trees.map(fingerprintOf))));
  }
  return key;
}

/** What is known of the options when a chart is made. */
export interface Origin {
  readonly schema: Schema;
  /** The options that the fixed ones are read from. */
  readonly options: Options;
  /** What stands for a top-level option that the release decides. It is the same wherever the schema is. */
  readonly standIn: (key: string, ref: v.Expr) => unknown;
  /** The option that must agree with the release's namespace. */
  readonly release?: string;
  /** The one built-in version whose options the chart takes, where no value can choose another. */
  readonly onlyVersion?: string;
}

/** Objects and values with the fixed options put in. */
export interface Fixed {
  readonly objects: ChartObject[];
  readonly values: Values;
  /** Does the same for other objects, which must read no further options. It leaves out those that are never made. */
  readonly fix: (objects: readonly ChartObject[]) => ChartObject[];
}

/** Puts in the options that are fixed, in any of the bindings. */
export function fixOptions(bindings: readonly Binding[], origin: Origin, memo = new Memo()): Fixed {
  const { schema, options, standIn, release, onlyVersion } = origin;
  // A component in a namespace of its own reads the stack's only to keep out of it.
  const fixed = bindings.flatMap((binding) => [
    ...binding.fixed.filter(([key]) => key !== release),
    ...binding.covered,
  ]);
  const fixedPaths = new PathSet(fixed);
  const close = substitution((ref) => {
    const path = ref.args as Path;
    if (path[0] === RELEASE) return ref;
    if (fixedPaths.covers(path)) return dig(options, ...path);
    return path.length === 1 ? standIn(path[0] as string, ref) : ref;
  });
  const closed = (rules: readonly OptionRule[]): OptionRule[] =>
    rules
      .map((rule) => ({ ...rule, condition: close(rule.condition) as v.Condition }))
      .filter((rule) => rule.condition);

  const closing = keyOf([schema, release, JSON.stringify(fixed.map((path) => [path, dig(options, ...path)]))]);
  const fixOne = (object: ChartObject): ChartObject =>
    memo.once(`fixed ${closing} ${keyOfObject(object)}`, () => ({
      ...object,
      when: close(object.when),
      manifest: close(object.manifest),
    }));
  const all = bindings.flatMap((binding) => binding.objects);
  const done = new Map(all.map((object) => [object, fixOne(object)]));
  const fix: Fixed['fix'] = (some) => some.map((each) => done.get(each) ?? fixOne(each)).filter(({ when }) => when);
  const objects = fix(all);

  const open = bindings.flatMap((binding) => binding.rules);
  const bound = bindings.flatMap((binding) => binding.bound);
  const versions = onlyVersion ? [onlyVersion] : patchesOf(String(options.version ?? DEFAULT_VERSION));
  // Most of the user's objects read no option.
  const readers = objects.filter((object) => object.ours || refsOf(object).length > 0).map(keyOfObject);
  const usage = keyOf([fingerprintOf(open), JSON.stringify(bound), versions.join(), readers]);
  const classified = memo.once(`options ${closing} ${usage}`, () => {
    const rules = closed(open);
    const tree = classify(schema, { bound, fixed, trees: [objects, rules], release });
    return { options: tree, rules: [...rules, ...closed(lifecycleRules(tree, versions))] };
  });
  return { objects, fix, values: { schema, given: options, ...classified } };
}

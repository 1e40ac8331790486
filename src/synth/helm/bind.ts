/** Joins components' templates to the Plan's objects. */
import type { Schema } from '../../apis/schema';
import type { ComponentTemplate } from '../../tree/definition';
import { dig } from '../../core/manifest';
import type { PlanObject } from '../../core/plan';
import { DEFAULT_VERSION, patchesOf } from '../../core/releases';
import * as v from '../../values';
import type { OptionRule } from '../../values/settings';
import type { ChartObject, Values } from './model';
import { classify, lifecycleRules } from './options';
import { withPatches } from './patches';
import { type Path, RELEASE, startsWith, substitution } from './template/tree';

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

/** A component's parts as they are in the Plan, where it has them. @param made its objects there, if it is on. */
export function bind(
  template: ComponentTemplate,
  made: readonly PlanObject[] | undefined,
  options: Options,
  folder = template.name,
): Binding {
  const { chart, perTenant, enabled, usage } = template;
  // Only then is every difference from the Plan's objects a patch of the app's.
  template.verify?.();
  const valueOf = v.evaluator((path) => dig(options, ...path));
  const byPart = new Map(made?.map((object) => [object.part, object]));
  const covered: Path[] = [];
  const objects = template.parts.flatMap(({ id, phase, manifest, when = true }): ChartObject[] => {
    const actual = byPart.get(id);
    // The app has taken this one out of the tree.
    if (made && !actual && valueOf(when) === true) return [];
    const patched = actual ? withPatches(manifest, actual.manifest, valueOf) : { manifest, covered: [] };
    covered.push(...patched.covered);
    const { apiVersion, kind } = actual?.manifest ?? manifest;
    const place = {
      file: chart || perTenant ? id : `${folder}/${id}`,
      phase: actual?.phase ?? phase,
      chart,
      ours: true,
    };
    return [{ ...place, apiVersion, kind, manifest: patched.manifest, when: v.and(enabled, when) }];
  });
  const rules = usage.rules.map((rule) => ({ ...rule, condition: v.and(enabled, rule.condition) }));
  return { objects, rules, covered, fixed: usage.fixed as Path[], bound: usage.bound as Path[] };
}

/** What is known of the options when a chart is made. */
export interface Origin {
  readonly schema: Schema;
  /** The options that the fixed ones are read from. */
  readonly options: Options;
  /** What stands for a top-level option that the release decides. */
  readonly standIn: (key: string, ref: v.Expr) => unknown;
  /** The option that must agree with the release's namespace. */
  readonly release?: string;
  /** The one built-in version whose options the chart takes, where no value can choose another. */
  readonly onlyVersion?: string;
}

/** Puts in the options that are fixed, in any of the bindings. */
export function fixOptions(bindings: readonly Binding[], origin: Origin): { objects: ChartObject[]; values: Values } {
  const { schema, options, standIn, release, onlyVersion } = origin;
  // A component in a namespace of its own reads the stack's only to keep out of it.
  const fixed = bindings.flatMap((binding) => [
    ...binding.fixed.filter(([key]) => key !== release),
    ...binding.covered,
  ]);
  const close = substitution((ref) => {
    const path = ref.args as Path;
    if (path[0] === RELEASE) return ref;
    if (fixed.some((each) => startsWith(path, each))) return dig(options, ...path);
    return path.length === 1 ? standIn(path[0] as string, ref) : ref;
  });
  const closed = (rules: readonly OptionRule[]): OptionRule[] =>
    rules
      .map((rule) => ({ ...rule, condition: close(rule.condition) as v.Condition }))
      .filter((rule) => rule.condition);

  const objects = bindings
    .flatMap((binding) => binding.objects)
    .map((object) => ({ ...object, when: close(object.when), manifest: close(object.manifest) }))
    .filter(({ when }) => when);
  const rules = closed(bindings.flatMap((binding) => binding.rules));
  const bound = bindings.flatMap((binding) => binding.bound);
  const tree = classify(schema, { bound, fixed, trees: [objects, rules], release });
  const versions = onlyVersion ? [onlyVersion] : patchesOf(String(options.version ?? DEFAULT_VERSION));
  return {
    objects,
    values: {
      schema,
      given: options,
      options: tree,
      rules: [...rules, ...closed(lifecycleRules(tree, versions))],
    },
  };
}

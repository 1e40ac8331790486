/** Sorts a schema's options into those that a chart can take at install time and those that it cannot. */
import type { Schema } from '../../apis/schema';
import { dig } from '../../core/manifest';
import * as v from '../../values';
import { Expr } from '../../values';
import type { OptionRule } from '../../values/settings';
import { CUSTOM } from '../../values/token';
import { atLeast } from '../../core/releases';
import { earlierLine, laterLine } from '../../options/own-release';
import { PathSet } from './path-set';
import { isOp, type Path, walk } from './template/tree';

/** One node of the options. */
export interface Option {
  readonly path: Path;
  readonly schema: Schema;
  /**
   * - `section`: it only groups others.
   * - `open`: a template reads it whole. If a part of it is fixed, it has `children`.
   * - `fixed`: it can be set only at synthesis.
   * - `release`: it is the release's namespace.
   */
  readonly kind: 'section' | 'open' | 'fixed' | 'release';
  readonly children: readonly Option[];
  /** A default that `values.yaml` can state, since stating it changes nothing. */
  readonly stated?: unknown;
}

/** How templates use the options. */
export interface Usage {
  readonly bound: readonly Path[];
  readonly fixed: readonly Path[];
  /** Everything in the templates that may refer to an option. */
  readonly trees: unknown;
  /** The top-level option that the release's namespace stands for. */
  readonly release?: string;
}

/** Whether a map may not be empty. */
export const isStrict = (schema: Schema): boolean => Boolean(schema.required?.length || schema.minProperties);

/**
 * Whether a section that no template reads is still taken apart, so that a user may repeat a part of it, or state a
 * default. These are the top-level ones, and the components in them.
 */
const isComparedByKey = ({ properties }: Schema, path: Path): boolean =>
  properties !== undefined && (path.length === 1 || (path.length === 2 && properties.crds !== undefined));

/** Whether nothing in an option can be set at install time. */
export const isFixed = ({ kind, children }: Option): boolean =>
  kind === 'fixed' || (kind === 'section' && children.every(isFixed));

export function classify(root: Schema, usage: Usage): Option {
  const { trees, release } = usage;
  const [bound, fixed] = [new PathSet(usage.bound), new PathSet(usage.fixed)];
  const fallbacks = fallbacksOf(trees);
  // Without one, the schema's defaults do not describe the chart.
  const hasStack = usage.bound.some(([key]) => key !== CUSTOM);
  const visit = (schema: Schema, path: Path, inside: boolean, strict = false): Option => {
    const leaf = { path, schema, children: [] };
    const below = (paths: PathSet): boolean => schema.properties !== undefined && paths.hasBelow(path);
    const children = (open: boolean): Option[] =>
      Object.entries(schema.properties ?? {}).map(([key, field]) =>
        visit(field, [...path, key], open, strict || (path.length > 0 && isStrict(schema))),
      );

    if (path.length === 1 && path[0] === release) return { ...leaf, kind: 'release' };
    if (fixed.covers(path)) return { ...leaf, kind: 'fixed' };
    if (inside || bound.covers(path)) {
      // Helm would merge a map with the user's, and a section that has required keys must stay unset.
      const fallback = inside || strict || schema.type === 'object' ? undefined : fallbacks.get(path.join('.'));
      const stated = fallback?.size === 1 && fallback.has(schema.default) ? schema.default : undefined;
      return { ...leaf, kind: 'open', stated, children: below(fixed) ? children(true) : [] };
    }
    return path.length === 0 || below(bound) || (hasStack && isComparedByKey(schema, path))
      ? { ...leaf, kind: 'section', children: children(false) }
      : { ...leaf, kind: 'fixed' };
  };
  return visit(root, [], false);
}

/** For each option, what its uses come to when it is unset. */
function fallbacksOf(trees: unknown): Map<string, Set<unknown>> {
  const fallbacks = new Map<string, Set<unknown>>();
  walk(trees, (expr, parent) => {
    if (expr.op !== 'ref') return;
    const key = expr.args.join('.');
    const fallback = isOp(parent, 'orElse') && parent.args[0] === expr ? parent.args[1] : undefined;
    fallbacks.set(key, (fallbacks.get(key) ?? new Set()).add(fallback));
  });
  return fallbacks;
}

export function flatten(option: Option): Option[] {
  return [option, ...option.children.flatMap(flatten)];
}

/** What `normalize` says of new, deprecated, removed and beta options, as rules for a chart that takes these versions. */
export function lifecycleRules(root: Option, patches: readonly string[]): OptionRule[] {
  const visit = (schema: Schema, path: Path, value: unknown): OptionRule[] => [
    ...rulesOf(schema, path, value, patches),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
      visit(field, [...path, key], new Expr('get', [value, key])),
    ),
  ];
  return flatten(root).flatMap(({ kind, schema, path, children }) => {
    if (kind === 'open' && children.length === 0) return visit(schema, path, new Expr('ref', path));
    // Templates read a section key by key, so each key is refused for it.
    const { addedIn } = schema['x-lifecycle'] ?? {};
    const keys = addedIn ? children.filter((child) => child.kind === 'open') : [];
    return keys.flatMap((key) => rulesOf({ 'x-lifecycle': { addedIn } }, key.path, new Expr('ref', key.path), patches));
  });
}

function rulesOf(schema: Schema, path: Path, value: unknown, patches: readonly string[]): OptionRule[] {
  const { addedIn, beta, replacedBy, removedIn, writtenFor } = schema['x-lifecycle'] ?? {};
  const remedy = replacedBy ? `Use ${replacedBy} instead.` : 'Remove it.';
  const rules: OptionRule[] = [];
  const refuseIn = (releases: readonly string[], message: string, remedy: string): void => {
    const version = v.orElse(new Expr<string>('ref', ['version']), patches.at(-1) as string);
    const condition = v.and(v.isSet(value), releases.length > 0 && v.includes(releases, version));
    rules.push({ severity: 'error', condition, path, message, remedy });
  };
  if (addedIn) {
    const early = patches.filter((patch) => !atLeast(patch, addedIn));
    // A chart takes only the versions of its own line.
    const upgrade = patches.includes(addedIn)
      ? `Set version to ${addedIn}`
      : `Make the chart from a stack of ${addedIn} or later`;
    refuseIn(early, `was added in Kuadrant ${addedIn}`, `${upgrade}, or remove it.`);
  }
  if (removedIn) {
    const gone = patches.filter((patch) => atLeast(patch, removedIn));
    refuseIn(gone, `was removed in Kuadrant ${removedIn}`, remedy);
  }
  if (writtenFor) rules.push(...lineRules(writtenFor, path, value as v.Opt<string>));
  if (replacedBy || removedIn) {
    rules.push({ severity: 'warning', condition: v.isSet(value), path, message: 'is deprecated', remedy });
  } else if (beta) {
    const off = dig(schema.properties, 'enabled') ? v.eq(new Expr<boolean>('get', [value, 'enabled']), false) : false;
    const used = schema.type === 'boolean' ? (value as v.Condition) : v.and(v.isSet(v.unlessEmpty(value)), v.not(off));
    rules.push({ severity: 'warning', condition: used, path, message: 'is beta, and may still change', remedy: '' });
  }
  return rules;
}

/** Templates cannot compare versions with the functions of `src/values`, so the earlier lines are listed. */
function lineRules(line: string, path: Path, value: v.Opt<string>): OptionRule[] {
  const [major = 0, minor = 0] = line.split('.').map(Number);
  const upTo = (end: number): string[] => Array.from({ length: end }, (_, each) => String(each));
  const earlier = [...upTo(major), ...upTo(minor).map((each) => `${major}[.]${each}`)];
  const isIn = (lines: readonly string[]): v.Condition => v.matches(value, `^(${lines.join('|')})[.]`);
  const isLater = v.and(v.isSet(value), v.not(isIn([...earlier, `${major}[.]${minor}`])));
  return [
    { severity: 'error', condition: isIn(earlier), path, ...earlierLine(line) },
    { severity: 'warning', condition: isLater, path, ...laterLine(line) },
  ];
}

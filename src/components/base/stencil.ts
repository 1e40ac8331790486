/**
 * Thousands of tenants differ in little but their names. So a component that comes in numbers is rendered once with
 * the options that vary left open, as it is for a Helm chart, and each instance fills in only those.
 */
import type { StackOptions } from '../../../imports/options';
import type { ComponentDescription, Draft, Part, Rendering } from '../../tree/definition';
import { isRecord } from '../../core/manifest';
import { Expr } from '../../values';
import { Compiler, Run } from '../../values/compile';
import { OptionUsage, Settings } from '../../values/settings';
import type { Definition, Varying } from './context';
import type { ResolvedOptions } from './resolved-options';

/** How many instances that are alike get a plain rendering. A stencil costs about as much as they do together. */
export const PLAIN_RENDERINGS = 8;

/** Undefined when the options break a rule, since only a plain rendering can say how. */
type Stencil = (options: object) => Rendering | undefined;

/** By the stack's options, and then by all that is not varying: the stencil, or how many have asked for it so far. */
const stencils = new WeakMap<StackOptions, Map<string, Stencil | number>>();

/** A copy of the options with something else in place of each varying one that is set. */
function masked(options: object, varying: Varying, mask: (path: string[]) => unknown, at: string[] = []): object {
  const copy: Record<string, unknown> = { ...options };
  for (const key of Object.keys(copy)) {
    const [value, inner] = [copy[key], Object.hasOwn(varying, key) && varying[key]];
    if (inner === true) copy[key] = mask([...at, key]);
    else if (inner && isRecord(value)) copy[key] = masked(value, inner, mask, [...at, key]);
  }
  return copy;
}

function compileStencil(definition: Definition<never>, varying: Varying, { stack, options }: ResolvedOptions): Stencil {
  const usage = new OptionUsage(false);
  const open = masked(options, varying, (path) => new Expr('ref', path));
  const rendering = definition.render({
    options: new Settings(open as never, usage),
    stack: new Settings(stack, usage),
    kuadrant: false,
    claim: () => true,
  });
  const compiler = new Compiler();
  const rules = usage.rules.map(({ condition }) => compiler.compile(condition));
  const description = compiler.compile(rendering.describe());
  const drafts = rendering.parts
    .filter(({ when }) => when !== false)
    .map(({ id, phase, when = true, manifest }) => ({
      id,
      phase,
      when: compiler.compile(when),
      manifest: compiler.compile(manifest, true),
    }));

  return (given) => {
    const run = new Run(given);
    if (rules.some((broken) => broken(run))) return undefined;
    const parts: Part[] = [];
    for (const { id, phase, when, manifest } of drafts) {
      if (when(run) === true) parts.push({ id, phase, manifest: manifest(run) as Draft });
    }
    return { parts, describe: () => description(run) as ComponentDescription };
  };
}

/** What `definition.render` would give, with no rule broken, if a stencil can tell. */
export function fromStencil(
  definition: Definition<never>,
  resolved: ResolvedOptions,
  claim: (key: string) => boolean,
): Rendering | undefined {
  if (!definition.repeated) return undefined;
  if (!claim(definition.repeated.claims(resolved.options as never))) return undefined;
  const varying = definition.repeated.varying(resolved.options as never);

  let known = stencils.get(resolved.stack);
  if (!known) stencils.set(resolved.stack, (known = new Map()));
  const key = definition.name + JSON.stringify(masked(resolved.options, varying, () => null));
  let stencil = known.get(key) ?? 0;
  if (typeof stencil === 'number') {
    stencil = stencil < PLAIN_RENDERINGS ? stencil + 1 : compileStencil(definition, varying, resolved);
    known.set(key, stencil);
  }
  return typeof stencil === 'number' ? undefined : stencil(resolved.options);
}

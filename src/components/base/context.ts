import type { IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Schema } from '../../apis/schema';
import type { HelmTraits, Rendering } from '../../tree/definition';
import type { StringMap } from '../../core/manifest';
import { DEFAULT_VERSION, type ImageTags, lineOf, nearestRelease, patchesOf, type PerLine } from '../../core/releases';
import {
  type Condition,
  each,
  get,
  named,
  not,
  type Opt,
  orElse,
  text,
  unlessEmpty,
  type Val,
  when,
} from '../../values';
import type { Settings } from '../../values/settings';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import { releaseIn } from '../release';
import { releasedTag } from '../release/images';
import { pinned } from './images';
import type { ResolvedOptions } from './resolved-options';

/** What a component is rendered from. */
export interface Context<Options> {
  readonly options: Settings<Options>;
  /** The stack's options. For a component that stands alone, only the shared ones are set. */
  readonly stack: Settings<StackOptions>;
  /** Whether kuadrant-operator drives this component. */
  readonly kuadrant: Condition;
  /** Whether this component is the one in its cluster to emit something that may exist only once. */
  readonly claim: (key: string) => boolean;
}

/** What options add to an operator's container. */
export interface OperatorSettings {
  /** Each replaces upstream's variable of its name. */
  readonly env?: readonly Opt<object>[];
  /** They follow upstream's. */
  readonly args?: readonly Opt<string>[];
}

/** A component, written once for both YAML and Helm templates. */
export interface Definition<Options> {
  /** Such as `authorino`. */
  readonly name: string;
  readonly schema: Schema;
  /** Reads the props of a construct that the user makes, where the usual way does not fit. */
  readonly standalone?: (component: IConstruct, props: object) => ResolvedOptions;
  /** Must be pure: it runs again, with options left open, for a chart. */
  readonly render: (context: Context<Options>) => Rendering;
  /** What its options set on its operator, for when the rest of that Deployment comes from a `release`. */
  readonly operatorSettings?: (context: Context<Options>) => OperatorSettings;
  /** Set on a component that a stack holds thousands of, and that does not follow Kuadrant. See `stencil.ts`. */
  readonly repeated?: {
    /** May look only at options that it does not list. */
    readonly varying: (options: Options) => Varying;
    /** The one key that `render` claims. */
    readonly claims: (options: Options) => string;
  };
}

/** A component that one section of the stack's options configures. `registry.ts` lists these. */
export interface SectionDefinition<Options> extends Definition<Options> {
  /** Where its options are in the stack's. */
  readonly path: readonly string[];
  /** Whether the stack has it. @default its `enabled` option, or that option's default in its schema */
  readonly enabled?: (stack: Settings<StackOptions>) => Val<boolean>;
  /** Set when it does not live in the stack's namespace. */
  readonly ownNamespace?: boolean;
  readonly helm?: HelmTraits;
}

/**
 * The options that tend to differ in every instance, as a tree of keys. `render` and `describe` must hand these to
 * the functions of `src/values` or put them in their result, and never branch on them.
 */
export interface Varying {
  readonly [key: string]: true | Varying;
}

type Stack = Settings<StackOptions>;

export function namespaceOf(stack: Stack): Val<string> {
  return orElse(stack.value('namespace'), DEFAULT_NAMESPACE);
}

/** Where the Kuadrant, Authorino and Limitador resources go. */
export function resourceNamespaceOf(stack: Stack): Val<string> {
  return stack.fixed('resourceNamespace') ?? namespaceOf(stack);
}

export function kuadrantEnabled(stack: Stack): Val<boolean> {
  return orElse(stack.section('kuadrantOperator').value('enabled'), true);
}

/** Whether a component that comes with Kuadrant is on. */
export function enabledWithKuadrant(stack: Stack, key: 'authorino' | 'limitador' | 'dnsOperator'): Val<boolean> {
  return named(`${key}.enabled`, orElse(stack.section(key).value('enabled'), kuadrantEnabled(stack)));
}

/** The built-in release that the stack is synthesized for. A chart takes its other patches too, and no other line. */
export function releaseOf(stack: Stack): string {
  const given = releaseIn(stack);
  return given ? nearestRelease(given.version) : (stack.atSynthesis('version') ?? DEFAULT_VERSION);
}

/** The entry for the stack's line. */
export function inLine<T>(stack: Stack, table: PerLine<T>): T {
  return table[lineOf(releaseOf(stack)) as keyof PerLine<T>];
}

/** The chosen patch release, which a chart leaves open. */
export function patchOf(stack: Stack): Val<string> {
  if (releaseIn(stack)) return releaseOf(stack);
  return orElse(stack.value('version'), patchesOf(releaseOf(stack)).at(-1) as string);
}

/** A program's tag in the chosen release. */
export function tagOf<Program extends string>(stack: Stack, all: ImageTags<Program>, program: Program): Val<string> {
  const version = patchOf(stack);
  const released = releasedTag(stack, program);
  if (released !== undefined) return released;
  const known: StringMap = all[program];
  const tags = Object.fromEntries(patchesOf(releaseOf(stack)).map((patch) => [patch, known[patch] as string]));
  const [first, ...others] = new Set(Object.values(tags));
  return others.length === 0 ? (first as string) : named(`${program}.tag`, get(tags, version) as Val<string>);
}

/** An image by its last path segment, from upstream's registry unless the stack names another. */
export function imageOf(stack: Stack, name: string, tag: Opt<string>, upstream = 'quay.io/kuadrant'): Val<string> {
  const from = (registry: Val<string>): Val<string> => text`${registry}/${name}:${tag}`;
  return pinned(stack, from(orElse(stack.value('containerRegistry'), upstream)), from(upstream));
}

/** For the ServiceAccount of pods that an operator makes with none. OpenShift writes that list itself. */
export function accountPullSecretsOf(stack: Stack): Opt<readonly { name: Val<string> }[]> {
  return when(not(stack.value('openshift')), pullSecretsOf(stack));
}

export function pullSecretsOf(stack: Stack): Opt<readonly { name: Val<string> }[]> {
  return unlessEmpty(each(stack.value('imagePullSecrets'), (name) => ({ name })));
}

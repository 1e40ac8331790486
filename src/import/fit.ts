/** Finds the options that make the components render what is installed, by trying guesses and keeping what helps. */
import type { StackOptions } from '../../imports/options';
import { dig, isRecord, type Manifest } from '../core/manifest';
import { DEFAULT_VERSION } from '../core/releases';
import { normalize } from '../options/normalize';
import { sharedSchema } from '../options/schema/shared';
import { serialize } from '../serializer';
import { guessesFor, type Option, optionsAt, type Probed } from './option-places';
import { isEqual, withValue } from './values';

/** The weight of a field that the stack adds to an operator. It has many, such as those that harden the pod. */
export const SLIGHT = 1;

/** How one component comes out with some options. */
export interface Outcome {
  /** By part: what is wanted, and what is rendered. */
  readonly objects: ReadonlyMap<string, readonly [Manifest, Manifest | undefined]>;
  /** Each with its weight. */
  readonly differences: ReadonlyMap<string, number>;
  readonly refused: boolean;
  /** How many objects it has, where more of them would not show as a difference. */
  readonly size?: number;
}

/** A component, and what it is to come out as. */
export interface Target extends Probed {
  /** The shared options that its objects tell. */
  readonly shared: readonly string[];
  readonly compare: (options: StackOptions) => Outcome;
}

function costOf({ differences, refused }: Outcome): number {
  return refused ? Infinity : [...differences.values()].reduce((sum, weight) => sum + weight, 0);
}

class Search {
  readonly #outcomes: Map<Target, Outcome>;

  constructor(
    public options: StackOptions,
    targets: readonly Target[],
  ) {
    this.#outcomes = new Map(targets.map((target) => [target, target.compare(options)]));
  }

  /** Whether a component has all of its counterparts' settings, so that there is nothing left to try. */
  isDone(target: Target): boolean {
    const { differences, refused } = this.#outcomeOf(target);
    return !refused && [...differences.values()].every((weight) => weight === SLIGHT);
  }

  /**
   * Sets an option to the guess that helps most, if any does.
   * @param reach the components that the option can change. It is read from the first.
   * @param strictly whether to refuse a guess that spoils one field while it mends another
   */
  improve(option: Option, reach: readonly [Target, ...Target[]], strictly: boolean): void {
    if (this.isDone(reach[0])) return;
    const release = this.options.version ?? DEFAULT_VERSION;
    for (const guess of guessesFor(option, dig(this.options, ...option.path), this.#outcomeOf(reach[0]).objects)) {
      const { value, findings } = normalize(option.schema, guess, { release, locate: () => ({}) });
      if (findings.some(({ severity }) => severity === 'error')) continue;
      this.#attempt(option.path, value, reach, (now, trial) => {
        const spoils = [...trial.differences.keys()].some((key) => !now.differences.has(key));
        // An option such as a certificate would mend a field too, but it brings an object that nobody has asked for.
        const grows = option.path.length > 1 && (trial.size ?? 0) > (now.size ?? 0);
        return grows || (strictly && spoils);
      });
    }
  }

  takeHints(target: Target): void {
    for (const [option, ...guesses] of target.hints ?? []) {
      const path = [...target.section.path, ...option.split('.')];
      for (const guess of guesses) if (!this.isDone(target)) this.#attempt(path, serialize(guess), [target]);
    }
  }

  /** Removes the options below a path that do no good. A hint states defaults, and a later guess can outdo an earlier one. */
  prune(target: Target, path = target.section.path): void {
    const options = dig(this.options, ...path);
    for (const key of isRecord(options) ? Object.keys(options) : []) {
      // No rendering reads the switch of its own component.
      if (key === 'enabled' && path === target.section.path) continue;
      const without = withValue(this.options, [...path, key], undefined);
      const trial = target.compare(without);
      if (trial.refused || costOf(trial) > costOf(this.#outcomeOf(target))) this.prune(target, [...path, key]);
      else {
        this.options = without;
        this.#outcomes.set(target, trial);
      }
    }
  }

  #outcomeOf(target: Target): Outcome {
    return this.#outcomes.get(target) as Outcome;
  }

  /** Keeps a value if it lowers the cost, and no component objects to what it does. */
  #attempt(
    path: readonly string[],
    value: unknown,
    reach: readonly Target[],
    objects: (now: Outcome, trial: Outcome) => boolean = () => false,
  ): void {
    if (isEqual(value, dig(this.options, ...path))) return;
    const options = withValue(this.options, path, value);
    const trials = reach.map((target) => ({ target, now: this.#outcomeOf(target), trial: target.compare(options) }));
    const gain = trials.reduce((sum, { now, trial }) => sum + costOf(now) - costOf(trial), 0);
    if (!(gain > 0) || trials.some(({ now, trial }) => objects(now, trial))) return;
    this.options = options;
    for (const { target, trial } of trials) this.#outcomes.set(target, trial);
  }
}

/** The options with those shared ones that bring the components, taken together, nearer to what is installed. */
export function fitShared(start: StackOptions, targets: readonly Target[]): StackOptions {
  const search = new Search(start, targets);
  // The hints can choose other images, whose names the registry is read from.
  for (const target of targets) search.takeHints(target);
  for (const target of targets) {
    const others = targets.filter((each) => each !== target);
    for (const key of search.isDone(target) ? [] : target.shared) {
      for (const option of optionsAt(target, search.options, [key], sharedSchema.properties?.[key] ?? {})) {
        search.improve(option, [target, ...others], false);
      }
    }
  }
  return search.options;
}

/** `env` could express any variable, so it comes after the options that are meant for one. */
const isEnv = ({ path }: Option): boolean => path.at(-1) === 'env';

/** A component's options, or those under one key. None once there is nothing left to find, since probing is slow. */
function optionsOf(search: Search, target: Target, key?: string): Option[] {
  if (search.isDone(target)) return [];
  const { path, definition } = target.section;
  const found = key
    ? optionsAt(target, search.options, [...path, key], definition.schema.properties?.[key] ?? {})
    : optionsAt(target, search.options, path, definition.schema);
  return found.sort((a, b) => Number(isEnv(a)) - Number(isEnv(b)));
}

function fitOperator(search: Search, target: Target): void {
  const options = optionsOf(search, target);
  // The last round mends what the one before it had to spoil.
  for (const strictly of [true, false, true]) for (const option of options) search.improve(option, [target], strictly);
}

/** It may start with another instance's options. Those could refuse a hint, and are the likeliest to differ. */
function fitWhole(search: Search, target: Target): void {
  const given = Object.keys(dig(search.options, ...target.section.path) as object);
  const improve = (options: readonly Option[]): void =>
    options.forEach((each) => search.improve(each, [target], false));
  search.prune(target);
  search.takeHints(target);
  for (const key of given.filter((each) => !/^(name|mode|env)$/.test(each))) improve(optionsOf(search, target, key));
  improve(optionsOf(search, target).filter((each) => !isEnv(each)));
  // Some options have a place only once another is set.
  improve(optionsOf(search, target));
  search.takeHints(target);
  search.prune(target);
}

/** The options with whatever of its own brings one component nearer to what is installed. */
export function fitOwn(start: StackOptions, target: Target): StackOptions {
  const search = new Search(start, [target]);
  (target.parts ? fitOperator : fitWhole)(search, target);
  return search.options;
}

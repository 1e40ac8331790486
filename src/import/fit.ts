/** Finds the options that make the components render what is installed, by trying guesses and keeping what helps. */
import type { StackOptions } from '../../imports/options';
import type { Schema } from '../apis/schema';
import { groupBy } from '../cluster/collections';
import { DEPLOYMENT, is } from '../cluster/objects';
import type { Section } from '../components/base/section';
import { dig, type Manifest } from '../core/manifest';
import { DEFAULT_VERSION } from '../core/releases';
import { normalize } from '../options/normalize';
import { shared } from '../options/schema/shared';
import { type Counterpart, differences, SLIGHT } from './counterparts';
import { guessesFor, type Option, optionsAt } from './option-places';
import { renderSection } from './rendering';
import { isEqual, withValue } from './values';

/** The shared options that only change fields. The others add objects, which an install cannot be said to lack. */
const SHARED = ['containerRegistry', 'imagePullPolicy', 'imagePullSecrets'] as const;

/** How one component comes out with some options. */
interface Outcome {
  /** By part: what is wanted, and what is rendered. */
  readonly objects: ReadonlyMap<string, readonly [Manifest, Manifest | undefined]>;
  readonly differences: ReadonlyMap<string, number>;
  readonly cost: number;
  /** How many objects it has. */
  readonly size: number;
}

class Search {
  readonly #counterparts: ReadonlyMap<Section, readonly Counterpart[]>;
  readonly #outcomes = new Map<Section, Outcome>();

  constructor(
    public options: StackOptions,
    counterparts: readonly Counterpart[],
  ) {
    this.#counterparts = groupBy(counterparts, ({ section }) => section);
    for (const section of this.sections) this.#outcomes.set(section, this.#try(section, options));
  }

  get sections(): Section[] {
    return [...this.#counterparts.keys()];
  }

  /** Whether a component has all of its counterparts' settings, so that there is nothing left to try. */
  isDone(section: Section): boolean {
    return [...(this.#outcomes.get(section)?.differences.values() ?? [])].every((weight) => weight === SLIGHT);
  }

  hasOperator(section: Section): boolean {
    return [...(this.#outcomes.get(section)?.objects.values() ?? [])].some(([wanted]) => is(wanted, DEPLOYMENT));
  }

  optionsAt(section: Section, path: readonly string[], schema: Schema): Option[] {
    return optionsAt(section, this.#partsOf(section), this.options, path, schema);
  }

  /**
   * Sets an option to the guess that helps most, if any does.
   * @param reach the components that the option can change. It is read from the first.
   * @param strictly whether to refuse a guess that spoils one field while it mends another
   */
  improve(option: Option, reach: readonly [Section, ...Section[]], strictly: boolean): void {
    const [section] = reach;
    if (this.isDone(section)) return;
    const outcomeOf = (each: Section) => this.#outcomes.get(each) as Outcome;
    const guesses = guessesFor(option, dig(this.options, ...option.path), outcomeOf(section).objects);
    const release = this.options.version ?? DEFAULT_VERSION;
    for (const guess of guesses) {
      const { value, findings } = normalize(option.schema, guess, { release, locate: () => ({}) });
      if (findings.some(({ severity }) => severity === 'error')) continue;
      if (isEqual(value, dig(this.options, ...option.path))) continue;
      const options = withValue(this.options, option.path, value);
      const trials = reach.map((each) => [each, this.#try(each, options)] as const);
      const gain = trials.reduce((sum, [each, { cost }]) => sum + outcomeOf(each).cost - cost, 0);
      const spoils = trials.some(([each, trial]) =>
        [...trial.differences.keys()].some((key) => !outcomeOf(each).differences.has(key)),
      );
      // An option such as a certificate would mend a field too, but it brings an object that nobody has asked for.
      const grows = option.path.length > 1 && trials.some(([each, { size }]) => size > outcomeOf(each).size);
      if (!(gain > 0) || grows || (strictly && spoils)) continue;
      this.options = options;
      for (const [each, trial] of trials) this.#outcomes.set(each, trial);
    }
  }

  #partsOf(section: Section): string[] {
    return (this.#counterparts.get(section) ?? []).map(({ part }) => part);
  }

  #try(section: Section, options: StackOptions): Outcome {
    const { objects: rendered, refused, size } = renderSection(section, options, this.#partsOf(section));
    const objects = new Map(
      this.#counterparts
        .get(section)
        ?.map(({ part, wantedOf }) => [part, [wantedOf(rendered.get(part)), rendered.get(part)] as const]),
    );
    const all = [...objects].flatMap(([part, pair]) =>
      [...differences(...pair)].map(([key, weight]) => [`${part} ${key}`, weight] as const),
    );
    const cost = refused ? Infinity : all.reduce((sum, [, weight]) => sum + weight, 0);
    return { objects, differences: new Map(all), cost, size };
  }
}

/** The options with whatever more brings the components nearer to their counterparts. */
export function fitOptions(start: StackOptions, counterparts: readonly Counterpart[]): StackOptions {
  const search = new Search(start, counterparts);
  const { sections } = search;
  for (const key of SHARED) {
    // They reach every operator, so a resource alone does not tell.
    for (const section of sections.filter((each) => search.hasOperator(each))) {
      const others = sections.filter((each) => each !== section);
      for (const option of search.optionsAt(section, [key], shared[key])) {
        search.improve(option, [section, ...others], false);
      }
    }
  }
  for (const section of sections.filter((each) => !search.isDone(each))) {
    // `env` could express any variable, so it comes after the options that are meant for one.
    const options = search
      .optionsAt(section, section.path, section.definition.schema)
      .sort((a, b) => Number(a.path.at(-1) === 'env') - Number(b.path.at(-1) === 'env'));
    // The last round mends what the one before it had to spoil.
    for (const strictly of [true, false, true])
      for (const option of options) search.improve(option, [section], strictly);
  }
  return search.options;
}

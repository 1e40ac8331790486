import type { StringMap } from '../../core/manifest';
import { append } from './fields';
import { formatSelector, matches, type Selector } from '../../core/selector';

export interface Labelled {
  readonly namespace: string;
  readonly labels: StringMap;
}

/** Up to this many, reading them all is quicker than indexing them. */
const FEW = 8;

/** Things to select among, indexed by label value once they are many. */
class Pool<T extends Labelled> {
  readonly #byLabel = new Map<string, { all: T[]; byValue: Map<string, T[]> }>();
  readonly #answers = new Map<string, readonly T[]>();

  constructor(private readonly members: readonly T[]) {
    for (const member of members) {
      for (const key of Object.keys(member.labels)) {
        let label = this.#byLabel.get(key);
        if (!label) this.#byLabel.set(key, (label = { all: [], byValue: new Map() }));
        label.all.push(member);
        append(label.byValue, String(member.labels[key] ?? ''), member);
      }
    }
  }

  select(selector: Selector): readonly T[] {
    const question = formatSelector(selector);
    let answer = this.#answers.get(question);
    if (!answer) {
      answer = this.#candidates(selector).filter((member) => matches(selector, member.labels));
      this.#answers.set(question, answer);
    }
    return answer;
  }

  /** Those that meet the narrowest term. */
  #candidates(selector: Selector): readonly T[] {
    let best: readonly (readonly T[])[] = [this.members];
    let fewest = this.members.length;
    for (const { key, operator, values } of selector) {
      if (operator !== 'In' && operator !== 'Exists') continue;
      const label = this.#byLabel.get(key);
      if (!label) return [];
      const lists =
        operator === 'In' ? [...new Set(values)].map((value) => label.byValue.get(value) ?? []) : [label.all];
      const count = lists.reduce((sum, list) => sum + list.length, 0);
      if (count < fewest) [best, fewest] = [lists, count];
    }
    return best.length === 1 ? (best[0] ?? []) : best.flat();
  }
}

/** Answers label selectors without comparing every selector with every object. */
export class LabelIndex<T extends Labelled> {
  readonly #byNamespace = new Map<string, T[]>();
  readonly #pools = new Map<readonly T[], Pool<T>>();

  constructor(readonly all: readonly T[]) {
    for (const member of all) append(this.#byNamespace, member.namespace, member);
  }

  /** Those that match in one namespace, or in all when none is named. Equal questions may share one answer. */
  select(selector: Selector, namespace?: string): readonly T[] {
    const members = namespace === undefined ? this.all : (this.#byNamespace.get(namespace) ?? []);
    if (members.length <= FEW) return members.filter((member) => matches(selector, member.labels));
    let pool = this.#pools.get(members);
    if (!pool) this.#pools.set(members, (pool = new Pool(members)));
    return pool.select(selector);
  }
}

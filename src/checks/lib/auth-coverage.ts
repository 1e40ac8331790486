import type { Subject } from '../../core/check';
import type { Inventory } from '../inventory';
import { append, records, specOf, text } from './fields';
import { AUTH_POLICY, extensions, ROUTES } from './kinds';
import { nameOf, parentsOf, type Reference, resolve, targets } from './references';

/** The kinds that put authentication in front of a Gateway or a route. */
export const AUTH_POLICIES = [AUTH_POLICY, extensions('OIDCPolicy')];

/** Which Gateways and routes have an AuthPolicy over them. */
export class AuthCoverage {
  /** By target: the sections that policies name, with '' for the whole. */
  readonly #sections = new Map<Subject | string, string[]>();
  readonly #routes = new Map<Subject | string, (readonly [Subject, Reference])[]>();
  readonly #gaps = new Map<string, Subject | boolean>();

  constructor(private readonly input: Inventory) {
    for (const policy of input.ofKinds(AUTH_POLICIES)) {
      const target = targets(input).get(policy);
      if (target) append(this.#sections, this.#key(target), text(target.written.sectionName) ?? '');
    }
    for (const route of input.ofKinds(ROUTES)) {
      for (const parent of parentsOf(route)) append(this.#routes, this.#key(parent), [route, parent]);
    }
  }

  /** False when the target is covered; else a route below it that is not, or true. */
  gap(target: Reference): Subject | boolean {
    const question = `${nameOf(target)}#${text(target.written.sectionName)}`;
    if (!this.#gaps.has(question)) {
      const [first] = this.uncovered(target);
      this.#gaps.set(question, first !== undefined && ('manifest' in first ? first : true));
    }
    return this.#gaps.get(question) ?? true;
  }

  /** What is not covered of a target: the routes below a Gateway, or else the target itself. */
  uncovered(target: Reference): (Subject | Reference)[] {
    const section = text(target.written.sectionName);
    if (this.#covers(this.#key(target), section)) return [];
    if (target.kind !== 'Gateway') {
      const route = resolve(this.input, target);
      return route && this.#inherits(route) ? [] : [target];
    }
    const routes = (this.#routes.get(this.#key(target)) ?? []).filter(
      ([, parent]) => !section || (parent.written.sectionName ?? section) === section,
    );
    if (routes.length === 0) return [target];
    return routes
      .filter(
        ([route, parent]) => !this.#covers(route) && !this.#covers(this.#key(parent), text(parent.written.sectionName)),
      )
      .map(([route]) => route);
  }

  /** Whether every rule of a route is covered, by its own policies or by those of all its Gateways. */
  coversRoute(route: Subject): boolean {
    return this.#covers(route) || this.#inherits(route);
  }

  #inherits(route: Subject): boolean {
    const parents = parentsOf(route);
    return (
      parents.length > 0 && parents.every((parent) => this.#covers(this.#key(parent), text(parent.written.sectionName)))
    );
  }

  #covers(target: Subject | string, section?: string): boolean {
    const covered = this.#sections.get(target) ?? [];
    if (covered.includes('') || (section && covered.includes(section))) return true;
    if (section || typeof target === 'string' || covered.length === 0) return false;
    return records(specOf(target).listeners ?? specOf(target).rules).every(({ name }) =>
      covered.includes(String(name)),
    );
  }

  #key(reference: Reference): Subject | string {
    return resolve(this.input, reference) ?? nameOf(reference);
  }
}

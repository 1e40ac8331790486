import type { Subject } from '../../core/check';
import { codeOf } from '../cel/parse';
import type { Inventory } from '../inventory';
import { expressionsOf } from '../lib/expressions';
import { externalsOf } from '../lib/external';
import { append, fields, mention, records, specOf, text } from '../lib/fields';
import { AUTH_POLICY, extensions, LIMIT_POLICIES, ROUTES } from '../lib/kinds';
import { nameOf, parentsOf, type Reference, resolve, targets } from '../lib/references';
import type { Rule } from '../rule';

const READS_AUTH = /(?<![\w.])auth\s*[.[]/;

/** Which Gateways and routes have an AuthPolicy over them. */
class Coverage {
  /** By target: the sections that policies name, with '' for the whole. */
  readonly #sections = new Map<Subject | string, string[]>();
  readonly #routes = new Map<Subject | string, (readonly [Subject, Reference])[]>();
  readonly #gaps = new Map<string, Subject | boolean>();

  constructor(private readonly input: Inventory) {
    for (const policy of input.ofKinds([AUTH_POLICY, extensions('OIDCPolicy')])) {
      const target = targets(input).get(policy);
      if (target) append(this.#sections, this.#key(target), text(target.written.sectionName) ?? '');
    }
    for (const route of input.ofKinds(ROUTES)) {
      for (const parent of parentsOf(route)) append(this.#routes, this.#key(parent), [route, parent]);
    }
  }

  /** False when the target is covered; else a route below it that is not, or true. */
  gap(target: Reference): Subject | boolean {
    const section = text(target.written.sectionName);
    const question = `${nameOf(target)}#${section}`;
    if (!this.#gaps.has(question)) this.#gaps.set(question, this.#findGap(target, section));
    return this.#gaps.get(question) ?? true;
  }

  #findGap(target: Reference, section: string | undefined): Subject | boolean {
    if (this.#covers(this.#key(target), section)) return false;
    if (target.kind !== 'Gateway') {
      const route = resolve(this.input, target);
      return !route || !this.#inherits(route);
    }
    const routes = (this.#routes.get(this.#key(target)) ?? []).filter(
      ([, parent]) => !section || (parent.written.sectionName ?? section) === section,
    );
    const bare = routes.find(
      ([route, parent]) => !this.#covers(route) && !this.#covers(this.#key(parent), text(parent.written.sectionName)),
    );
    return bare?.[0] ?? routes.length === 0;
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

export const authWithoutPolicy: Rule = {
  id: 'auth-without-policy',
  severity: 'warning',
  summary: 'A limit reads `auth.*`, and no AuthPolicy or OIDCPolicy covers its route or Gateway.',
  reason: 'There is no identity to count by, so the limit is not enforced.',
  remedy: 'Add an AuthPolicy for the route or its Gateway. If one is made elsewhere, declare it on the limit.',
  run(input, report) {
    const policies = input.ofKinds(LIMIT_POLICIES);
    if (policies.length === 0) return;
    if (records(fields(input.plan?.options.checks).external).some(({ kind }) => kind === 'AuthPolicy')) return;
    const coverage = new Coverage(input);
    for (const policy of policies) {
      const target = targets(input).get(policy);
      const gap = target && coverage.gap(target);
      if (!target || !gap || externalsOf(policy).some(({ kind }) => kind === 'AuthPolicy')) continue;
      const use = expressionsOf(policy).find(({ source }) => READS_AUTH.test(codeOf(source)));
      const bare = gap === true ? nameOf(target) : `${mention(gap)}, which is attached to ${nameOf(target)}`;
      if (use) report(policy, { field: use.field, message: `reads auth data, but no AuthPolicy covers ${bare}` });
    }
  },
};

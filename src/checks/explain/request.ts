/** What one request gets. */
import { isAnonymous } from '../effective/access';
import { describePath, fallsShort } from '../effective/bypasses';
import { gatewayConfigs } from '../effective/gateway-config';
import { inForceOn, predicatesOf } from '../effective/in-force';
import {
  type EffectivePolicy,
  effectiveModel,
  FAMILY_NAMES,
  gatewayNameOf,
  type PolicyRule,
  type RoutePath,
  rulesIn,
} from '../effective/model';
import type { Access } from '../effective/access';
import { append, fields, items, records, text } from '../lib/fields';
import {
  asFarAsKnown,
  circumstancesOf,
  type ExplainedPath,
  type ExplainedRule,
  explainProtection,
  explainRule,
  type NamedInput,
  namesOf,
  placeOfPath,
} from './explanation';
import { evaluate, type HttpRequest } from './http-request';
import { limitFaultsOn, notesOn } from './limit-faults';
import { policyPathsFor, routeRequest } from './routing';

type Applies = NonNullable<ExplainedRule['applies']>;

const all = (...parts: readonly Applies[]): Applies =>
  parts.includes('no') ? 'no' : parts.includes('depends') ? 'depends' : 'yes';

/** Decides the rules of one effective policy for one request, and notes why where that is not plain. */
class Verdicts {
  /** Whether an expression of a limit failed, which ends the gateway's whole call to Limitador. */
  #failed = false;

  constructor(
    private readonly request: HttpRequest,
    private readonly notes: string[],
  ) {}

  of(effective: EffectivePolicy): ExplainedRule[] {
    const isLimits = rulesIn(effective, 'limits').length > 0;
    const outer = all(...rulesIn(effective, 'when').map((rule) => this.#holds(rule, isLimits)));
    const verdicts = effective.rules.map((rule) =>
      outer === 'no' || rule.group === 'when' ? outer : all(outer, this.#holds(rule, isLimits)),
    );
    return effective.rules.map((rule, index) => ({
      ...explainRule(rule),
      applies: this.#failed ? 'no' : verdicts[index],
    }));
  }

  #holds(rule: PolicyRule, isLimit: boolean): Applies {
    const predicates = predicatesOf(rule);
    // Authorino's other conditions, such as selectors and named patterns, are not evaluated.
    const others = rule.group !== 'when' && items(fields(rule.spec).when).length > predicates.length;
    let result: Applies = others ? 'depends' : 'yes';
    for (const source of predicates) {
      const outcome = this.#evaluate(source, isLimit);
      if (outcome === false) return 'no';
      if (outcome !== true) result = 'depends';
    }
    if (isLimit && result === 'yes') {
      for (const { expression } of records(fields(rule.spec).counters)) this.#evaluate(text(expression) ?? '', true);
    }
    return result;
  }

  #evaluate(source: string, isLimit: boolean): unknown {
    const outcome = evaluate(source, this.request);
    if (outcome === 'error') {
      this.#failed ||= isLimit;
      const result = isLimit
        ? ', so no limit of that kind applies, or with failureMode: deny the request gets 500'
        : '';
      this.notes.push(`${source} reads a value that this request lacks${result}`);
    }
    return typeof outcome === 'string' ? undefined : outcome.value;
  }
}

function accessOf(rules: readonly ExplainedRule[]): Access {
  const gate =
    rules.find(({ group, policy }) => group === 'when' && policy.startsWith('AuthPolicy '))?.applies ?? 'yes';
  const methods = rules.filter(({ group }) => group === 'authentication');
  const anonymous = methods.filter(isAnonymous).map(({ applies }) => applies);
  if (methods.length === 0 || gate === 'no' || anonymous.includes('yes')) return 'open';
  return gate === 'depends' || anonymous.includes('depends') ? 'partly-open' : 'authenticated';
}

/** What an answer leaves to the real gateway. */
function caveatsOf(rules: readonly ExplainedRule[], access: Access): string[] {
  const live = rules.filter(({ applies }) => applies !== 'no');
  const named = (wanted: (rule: ExplainedRule) => boolean): string =>
    live.flatMap((rule) => (rule.name && wanted(rule) ? rule.name : [])).join(', ');
  const isRego = ({ group, spec }: ExplainedRule) => group === 'authorization' && fields(spec).opa != null;
  const credentials = named((rule) => rule.group === 'authentication' && !isAnonymous(rule));
  const [rego, others] = [named(isRego), named((rule) => rule.group === 'authorization' && !isRego(rule))];
  const undecided = named(({ applies }) => applies === 'depends');
  const hasNoMethod = access === 'authenticated' && !credentials;
  return [
    hasNoMethod && 'no authentication rule applies to this request, so it gets 401',
    access !== 'open' &&
      credentials &&
      `whether it gets in depends on credentials (${credentials}), which are not verified here`,
    rego && `whether it is allowed depends on Rego (${rego}), which is not run here`,
    others && `whether it is allowed depends on authorization (${others}), which is not evaluated here`,
    undecided && `the conditions of ${undecided} cannot be decided from the request alone`,
  ].filter((note): note is string => Boolean(note));
}

function explainOn({ input, name }: NamedInput, path: RoutePath, request: HttpRequest): ExplainedPath {
  const config = gatewayConfigs(input).get(gatewayNameOf(path));
  const candidates = config ? policyPathsFor(config, request) : [];
  const protectionOf = (each: RoutePath | undefined) => (each ? inForceOn(input, each).protection : {});
  // Where Kuadrant leaves the order open, the answer is the one that protects less.
  const weaker = candidates.find((each) => fallsShort(protectionOf(path), protectionOf(each)));
  const chosen = weaker ?? (candidates.includes(path) ? path : candidates[0]);
  const notes = [...inForceOn(input, path).reasons];
  if (chosen && chosen !== path) {
    const verb = candidates.includes(path) ? 'may apply' : 'applies';
    notes.push(`Kuadrant matches the request differently, and ${verb} the policies of ${describePath(chosen)}`);
  } else if (!chosen && fallsShort(protectionOf(path), {})) {
    notes.push("Kuadrant matches the request differently, and applies none of this rule's policies");
  }
  const rules = FAMILY_NAMES.flatMap((family) => {
    const effective = protectionOf(chosen)[family];
    return effective ? new Verdicts(request, notes).of(effective) : [];
  });
  const faults = chosen ? limitFaultsOn(input, chosen) : [];
  notes.push(...notesOn(faults));
  const access = accessOf(rules);
  return {
    ...placeOfPath(path, name),
    ...namesOf(rules),
    ...asFarAsKnown(input, path, { access }),
    rules,
    overridden: chosen ? explainProtection(input, chosen, faults).overridden : [],
    notes: [...new Set([...notes, ...caveatsOf(rules, access), ...circumstancesOf(input, path)])],
  };
}

/** The rule that serves a request, and what applies to it, on each Gateway that has one. */
export function explainRequestIn(inputs: readonly NamedInput[], request: HttpRequest): ExplainedPath[] {
  return inputs.flatMap((each) => {
    const byGateway = new Map<string, RoutePath[]>();
    for (const path of effectiveModel(each.input).paths) append(byGateway, gatewayNameOf(path), path);
    return [...byGateway.values()].flatMap((paths) => {
      const path = routeRequest(paths, request);
      return path ? explainOn(each, path, request) : [];
    });
  });
}

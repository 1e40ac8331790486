/** What is left of an effective policy once kuadrant-operator has dropped what it cannot put into a gateway. */
import { displayName } from '../../core/manifest';
import { operatorRefuses } from '../cel/places';
import { exemption } from '../exemptions';
import type { Inventory } from '../inventory';
import { fields, once, records, text } from '../lib/fields';
import { SKIPPED_GATEWAY } from '../lib/gateway-controllers';
import { resolve } from '../lib/references';
import { type SkippedGateway, skippedGateways } from '../lib/skipped-gateways';
import {
  type BareTarget,
  type EffectivePolicy,
  FAMILIES,
  type Family,
  FAMILY_NAMES,
  type PolicyRule,
  type Protection,
  type RoutePath,
} from './model';

export interface InForce {
  readonly protection: Protection;
  /** Why a policy that is attached is not in force. */
  readonly reasons: readonly string[];
}

/** The CEL predicates under which a rule applies, or those of a top-level `when`. */
export function predicatesOf({ group, spec }: PolicyRule): string[] {
  return records(group === 'when' ? spec : fields(spec).when).flatMap(({ predicate }) => text(predicate) ?? []);
}

/** The operator drops a whole call to Authorino or Limitador for one predicate. Each token limit is a call of its own. */
function accepted(
  family: Family,
  effective: EffectivePolicy,
  hasAuthPolicy: boolean,
  reasons: string[],
): EffectivePolicy | undefined {
  const { kind } = FAMILIES[family][0];
  const refused = effective.rules.filter((rule) => {
    if (rule.group !== 'when' && rule.group !== 'limits') return false;
    const source = predicatesOf(rule).find((each) => operatorRefuses(each, { kind, hasAuthPolicy }));
    if (source) reasons.push(`Kuadrant drops ${displayName(rule.policy.manifest)} here, since it refuses ${source}`);
    return source !== undefined;
  });
  if (refused.length === 0) return effective;
  if (family !== 'tokenRateLimit' || refused.some(({ group }) => group === 'when')) return undefined;
  return { ...effective, rules: effective.rules.filter((rule) => !refused.includes(rule)) };
}

/** The Gateway of a place, if Kuadrant skips it or may do so. */
export function skippedGatewayOf(input: Inventory, place: RoutePath | BareTarget): SkippedGateway | undefined {
  const gateway = 'route' in place ? place.gateway : resolve(input, place.target);
  return gateway && skippedGateways(input).get(gateway);
}

/** The same where the input cannot tell. An exemption from that check is the user's word that Kuadrant knows it. */
export function doubtfulGatewayOf(input: Inventory, place: RoutePath | BareTarget): SkippedGateway | undefined {
  const skipped = skippedGatewayOf(input, place);
  return skipped && !skipped.certain && !exemption(skipped.gateway, SKIPPED_GATEWAY, input.plan) ? skipped : undefined;
}

function compute(input: Inventory, place: RoutePath | BareTarget): InForce {
  const path = 'route' in place ? place : undefined;
  const skipped = skippedGatewayOf(input, place);
  if (skipped?.certain) {
    return { protection: {}, reasons: [`Kuadrant skips the gateways of ${skipped.controller}, so no policy applies`] };
  }
  const reasons = path?.ignored ? [path.ignored.reason] : [];
  if (skipped) reasons.push(`no policy applies unless kuadrant-operator is told of ${skipped.controller}`);
  // Where part of the topology is not in the input, an AuthPolicy may be attached there.
  const hasAuthPolicy = place.auth !== undefined || !path?.gateway;
  const protection: { [family in Family]?: EffectivePolicy } = {};
  for (const family of FAMILY_NAMES) {
    const effective = place[family];
    if (effective) protection[family] = accepted(family, effective, hasAuthPolicy, reasons);
  }
  return { protection, reasons };
}

const computed = once((input: Inventory) => once((place: RoutePath | BareTarget) => compute(input, place)));

export const inForceOn = (input: Inventory, place: RoutePath | BareTarget): InForce => computed(input)(place);

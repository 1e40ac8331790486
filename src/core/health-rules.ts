import type { HealthRule, Plan } from './plan';

/** The Plan's health rules, one for each kind, in an order that does not depend on its components. */
export function healthRules({ components }: Plan): HealthRule[] {
  const rules = new Map<string, HealthRule>();
  for (const { health = [] } of components) {
    for (const rule of health) rules.set(`${rule.group}/${rule.kind}`, rule);
  }
  return [...rules].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, rule]) => rule);
}

import { ageColumn, type Column, conditionColumn } from './api';
import { before, choice, list, object, rules, type Schema, string } from './schema';
import { conditions, observedGeneration, status } from './status';

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';

const SUBDOMAIN = String.raw`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`;

function targetRules(kinds: readonly string[]): Schema {
  return rules({
    [`group must be ${GATEWAY_GROUP}`]: `'${GATEWAY_GROUP}' == self.group`,
    [`kind must be ${kinds.join(' or ')}`]: `self.kind in [${kinds.map((kind) => `'${kind}'`).join(', ')}]`,
  });
}

/** A reference to a Gateway API object of one of these kinds, in the same namespace. */
export function targetRef(kinds: readonly string[], { sections = true } = {}): Schema {
  const sectionName = string('One listener of the Gateway, or one named rule of the route. All, when left out.', {
    minLength: 1,
    maxLength: 253,
    pattern: SUBDOMAIN,
  });
  const about = (those: readonly string[]): string =>
    `The ${those.join(' or ')} that this applies to, in the same namespace.`;
  const older = kinds.filter((kind) => kind !== 'GRPCRoute');
  return object(
    about(kinds),
    {
      group: string(`Always ${GATEWAY_GROUP}.`, { maxLength: 253, pattern: `^$|${SUBDOMAIN}` }),
      kind: string("The target's kind.", {
        minLength: 1,
        maxLength: 63,
        pattern: '^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$',
      }),
      name: string("The target's name.", { minLength: 1, maxLength: 253 }),
      ...(sections && { sectionName }),
    },
    {
      title: sections ? 'PolicyTargetReference' : 'RouteTargetReference',
      required: ['group', 'kind', 'name'],
      ...targetRules(kinds),
      ...(older.length < kinds.length && before('1.5.0', { description: about(older), ...targetRules(older) })),
    },
  );
}

export function predicates(description: string): Schema {
  const predicate = string("A CEL test, such as request.method == 'GET'.", { minLength: 1 });
  return list(description, object('A test.', { predicate }, { title: 'PolicyPredicate', required: ['predicate'] }));
}

/** A policy's own fields, and the same again as `defaults` and as `overrides` for the policies below it. */
export function inheritable(title: string, fields: Record<string, Schema>): Record<string, Schema> {
  const strategy = choice('atomic takes or drops these as a whole; merge decides name by name.', ['atomic', 'merge'], {
    default: 'atomic',
  });
  const block = (description: string): Schema => object(description, { ...fields, strategy }, { title });
  return {
    ...fields,
    defaults: block('Applies where no more specific policy does. Top-level rules mean the same.'),
    overrides: block('Applies whatever more specific policies say.'),
  };
}

export const notDefaultsAndOverrides = {
  'set defaults or overrides, not both': '!has(self.defaults) || !has(self.overrides)',
};

export const policyStatus = status('PolicyStatus', { conditions, observedGeneration });

/** Tells Gateway API tools whether a policy also reaches the objects below its target. */
export function policyLabels(attachment: 'direct' | 'inherited'): Record<string, string> {
  return { [`${GATEWAY_GROUP}/policy`]: attachment };
}

export function policyColumns(prefix: 'Target' | 'TargetRef', moreConditions: readonly string[] = []): Column[] {
  const target = (name: string, field: string): Column => ({
    name,
    type: 'string',
    jsonPath: `.spec.targetRef.${field}`,
    priority: 2,
  });
  return [
    ...['Accepted', 'Enforced', ...moreConditions].map((type) => conditionColumn(type, { priority: 2 })),
    target(`${prefix}Kind`, 'kind'),
    target(`${prefix}Name`, 'name'),
    target('TargetSection', 'sectionName'),
    ageColumn,
  ];
}

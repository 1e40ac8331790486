import { type Api, resource } from '../../../apis/api';
import {
  inheritable,
  notDefaultsAndOverrides,
  policyColumns,
  policyLabels,
  policyStatus,
  predicates,
  targetRef,
} from '../../../apis/policy';
import { integer, list, map, object, rules, string } from '../../../apis/schema';

export const rate = object(
  'So many in a window of time.',
  {
    limit: integer('How many one window allows.'),
    window: string('The length of the window, such as 10s, 1m or 1h30m.', { pattern: '^([0-9]{1,5}(h|m|s|ms)){1,4}$' }),
  },
  { title: 'Rate', required: ['limit', 'window'] },
);

const counter = object(
  'A value to count by.',
  { expression: string('A CEL expression, such as auth.identity.userid.', { minLength: 1 }) },
  { title: 'LimitCounter', required: ['expression'] },
);

const limit = object(
  'One limit.',
  {
    rates: list('The rates, which all apply.', rate),
    counters: list('Each combination of these values gets its own count. With none, all callers share one.', counter),
    when: predicates('Count only the requests that pass all of these.'),
  },
  { title: 'Limit' },
);

const holdsLimit = (block: string): string => `has(${block}.limits) && size(${block}.limits) != 0`;

function limitApi(kind: string, version: string, targets: readonly string[], description: string): Api {
  const spec = object(
    'The target and its limits: at the top level, as defaults or as overrides.',
    {
      targetRef: targetRef(targets),
      ...inheritable('InheritedLimits', {
        limits: map('The limits, by name.', limit),
        when: predicates('Apply the limits only to the requests that pass all of these.'),
      }),
    },
    {
      title: `${kind}Spec`,
      required: ['targetRef'],
      ...rules({
        'with defaults, put limits inside it': '!has(self.defaults) || !has(self.limits)',
        ...notDefaultsAndOverrides,
        'with overrides, put limits inside it': '!has(self.overrides) || !has(self.limits)',
        'limits must hold at least one limit, unless defaults or overrides is set': `has(self.defaults) || has(self.overrides) || ${holdsLimit('self')}`,
        'overrides.limits must hold at least one limit': `!has(self.overrides) || ${holdsLimit('self.overrides')}`,
        'defaults.limits must hold at least one limit': `!has(self.defaults) || ${holdsLimit('self.defaults')}`,
      }),
    },
  );
  return {
    group: 'kuadrant.io',
    kind,
    plural: kind.toLowerCase().replace(/y$/, 'ies'),
    labels: policyLabels('inherited'),
    versions: [
      {
        name: version,
        columns: policyColumns('Target'),
        schema: resource(description, { spec, status: policyStatus }),
      },
    ],
  };
}

export const rateLimitPolicyApi = limitApi(
  'RateLimitPolicy',
  'v1',
  ['Gateway', 'HTTPRoute', 'GRPCRoute'],
  'Limits the number of requests to a Gateway or route.',
);

export const tokenRateLimitPolicyApi = limitApi(
  'TokenRateLimitPolicy',
  'v1alpha1',
  ['Gateway', 'HTTPRoute'],
  'Limits the language model tokens that responses report under usage.total_tokens.',
);

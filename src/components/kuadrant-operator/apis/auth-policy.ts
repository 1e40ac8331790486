import { type Api, resource } from '../../../apis/api';
import { type Dialect, namedPattern } from '../../../apis/auth/dialect';
import { pipeline } from '../../../apis/auth/pipeline';
import {
  inheritable,
  notDefaultsAndOverrides,
  policyColumns,
  policyLabels,
  policyStatus,
  predicates,
  targetRef,
} from '../../../apis/policy';
import { map, object, rules } from '../../../apis/schema';

export const POLICY_DIALECT: Dialect = { cel: true, strict: false };

/** A CEL test that the block at a path holds at least one rule. */
function holdsRule(block: string): string {
  const filled = (path: string): string => `has(${path}) && size(${path}) != 0`;
  const response = `${block}.rules.response`;
  const success = `has(${response}.success) && (${filled(`${response}.success.filters`)} || ${filled(`${response}.success.headers`)})`;
  const stages = [
    ...['authentication', 'authorization', 'metadata', 'callbacks'].map((stage) => filled(`${block}.rules.${stage}`)),
    `has(${response}) && (has(${response}.unauthorized) || has(${response}.unauthenticated) || ${success})`,
  ];
  return `has(${block}.rules) && (${stages.join(' || ')})`;
}

const NO_TOP_LEVEL = '!has(self.rules) && !has(self.when) && !has(self.patterns)';

const spec = object(
  'The target and its auth rules: at the top level, as defaults or as overrides.',
  {
    targetRef: targetRef(['Gateway', 'HTTPRoute', 'GRPCRoute']),
    ...inheritable('InheritedAuth', {
      rules: object('How requests are checked.', pipeline(POLICY_DIALECT), { title: 'AuthRules' }),
      when: predicates('Let the request through unchecked unless all of these pass.'),
      patterns: map(
        'Named tests, for use as patternRef.',
        object(undefined, { allOf: namedPattern }, { required: ['allOf'] }),
      ),
    }),
  },
  {
    title: 'AuthPolicySpec',
    required: ['targetRef'],
    ...rules({
      'with defaults, put rules, when and patterns inside it': `!has(self.defaults) || ${NO_TOP_LEVEL}`,
      'with overrides, put rules, when and patterns inside it': `!has(self.overrides) || ${NO_TOP_LEVEL}`,
      ...notDefaultsAndOverrides,
      'rules must hold at least one rule, unless defaults or overrides is set': `has(self.defaults) || has(self.overrides) || ${holdsRule('self')}`,
      'defaults.rules must hold at least one rule': `!has(self.defaults) || ${holdsRule('self.defaults')}`,
      'overrides.rules must hold at least one rule': `!has(self.overrides) || ${holdsRule('self.overrides')}`,
    }),
  },
);

export const authPolicyApi: Api = {
  group: 'kuadrant.io',
  kind: 'AuthPolicy',
  plural: 'authpolicies',
  labels: policyLabels('inherited'),
  versions: [
    {
      name: 'v1',
      columns: policyColumns('Target'),
      schema: resource('Authenticates and authorizes the requests to a Gateway or route.', {
        spec,
        status: policyStatus,
      }),
    },
  ],
};

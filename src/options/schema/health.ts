import { list, object, string } from '../../apis/schema';

const text = (description?: string) => string(description, { minLength: 1 });

const condition = object(
  'An entry of `status.conditions` that must be True.',
  {
    type: text('Its type, such as `Ready`.'),
    tolerated: list('Reasons for False that count as healthy.', text()),
    failed: list('Reasons for False that waiting will not mend.', text()),
  },
  { title: 'HealthConditionOptions', required: ['type'] },
);

/** What `HealthRule` of the Plan is written as. */
export const healthRulesSchema = list(
  'How to tell that the custom resources which it serves are healthy. Without a rule, one is as soon as it exists.',
  object(
    'The rule for one kind.',
    {
      group: text('Its API group.'),
      kind: text('The kind.'),
      version: text('The served version, such as `v1`.'),
      conditions: list('The conditions to wait for.', condition),
      readyField: text('For a kind with no conditions: a field of `status` that is true once it is healthy.'),
    },
    { title: 'HealthRuleOptions', required: ['group', 'kind', 'version', 'conditions'] },
  ),
);

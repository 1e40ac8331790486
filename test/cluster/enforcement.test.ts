import { ApiError } from '../../src/cluster/client/transport';
import { enforcement } from '../../src/cluster/enforcement';
import { AuthPolicy, HttpRoute } from '../../src';
import { planOf } from '../support/stack';

const policy = (kind: string, namespace: string, name: string, status?: string, reason?: string) => ({
  apiVersion: 'kuadrant.io/v1',
  kind,
  metadata: { namespace, name },
  status: status && {
    conditions: [
      { type: 'Accepted', status: 'True' },
      { type: 'Enforced', status, reason, message: 'as the operator says' },
    ],
  },
});

const LIVE = [
  policy('AuthPolicy', 'kuadrant-system', 'ours', 'False', 'Unknown'),
  policy('AuthPolicy', 'shop', 'sound', 'True'),
  policy('AuthPolicy', 'shop', 'default', 'False', 'Overridden'),
  policy('RateLimitPolicy', 'shop', 'misspelt', 'False', 'InvalidCelExpression'),
  policy('RateLimitPolicy', 'shop', 'unseen'),
];

const cluster = {
  concurrency: 2,
  async list({ kind }: { kind: string }) {
    if (kind === 'DNSPolicy') throw new ApiError(403, 'forbidden', 'list dnspolicies');
    return LIVE.filter((each) => each.kind === kind);
  },
};

test("status counts the cluster's policies, whoever applied them", async () => {
  const plan = planOf({}, (stack) => {
    const props = { targetRef: HttpRoute.fromName('a'), keyLabels: { app: 'a' }, metadata: { name: 'ours' } };
    AuthPolicy.apiKey(stack, 'auth', props);
  });
  expect(await enforcement({ cluster, plan } as any)).toEqual({
    total: 5,
    overridden: 1,
    notEnforced: [
      { object: 'AuthPolicy kuadrant-system/ours', inStack: true, reason: expect.stringContaining('not Enforced') },
      {
        object: 'RateLimitPolicy shop/misspelt',
        inStack: false,
        reason: expect.stringContaining('as the operator says'),
      },
      { object: 'RateLimitPolicy shop/unseen', inStack: false, reason: 'its operator has not reported Accepted' },
    ],
    unreadable: ['DNSPolicy'],
  });
});

test('a stack without Kuadrant has no policies to count', async () => {
  expect(await enforcement({ cluster, plan: planOf({ kuadrantOperator: { enabled: false } }) } as any)).toBeUndefined();
});

/** States that are hard to catch on a real API server, where stand-in.test.ts has the rest. */
import { DIGEST_ANNOTATION } from '../../src/cluster/objects';
import type { Session } from '../../src/cluster/session';
import { release } from '../../src/cluster/stand-in/drain';
import { standInsOf } from '../../src/cluster/stand-in/objects';
import { serve } from '../../src/cluster/stand-in/serve';
import { verdictOf } from '../../src/cluster/stand-in/verdict';
import { planOf } from '../support/stack';

jest.mock('../../src/cluster/stand-in/verdict');

const STAND_IN = { ...standInsOf(planOf({ controller: {}, limitador: { mode: 'direct' } }))[0]!, drainSeconds: 0 };
const [THEIRS, OURS] = [{ app: 'limitador' }, { 'app.kubernetes.io/name': 'limitador' }];

/** A cluster that holds these objects by kind, and notes each write instead of making it. */
function sessionOf(kinds: Record<string, any[]>) {
  const writes: [string, unknown][] = [];
  const of = (kind: string) => (kinds[kind] ?? []).map((each) => ({ kind, metadata: { name: 'a' }, ...each }));
  const get = async ({ kind }: any) => of(kind)[0];
  const edit = async (object: any, change: (live: unknown) => unknown) => {
    const live = await get(object);
    const patch = change(live);
    if (patch) writes.push([object.kind, patch]);
    return live;
  };
  const cluster = {
    get,
    edit,
    editStatus: edit,
    // Only the operator is looked for by a field, and it is absent.
    list: async ({ kind }: any, { fieldSelector }: any) => (fieldSelector ? [] : of(kind)),
    async delete({ kind }: any) {
      writes.push([kind, 'deleted']);
      kinds[kind] = [];
    },
  };
  return { writes, session: { cluster, timeout: 1000, progress: { done: () => undefined } } as unknown as Session };
}

describe("a stack that turns back while it holds the operator's pods", () => {
  async function writesOf(availableReplicas: number, selector: object) {
    const { session, writes } = sessionOf({
      Deployment: [
        {
          apiVersion: 'apps/v1',
          metadata: { name: 'a', annotations: { [DIGEST_ANNOTATION]: 'x' } },
          status: { replicas: 1, updatedReplicas: 1, availableReplicas },
        },
      ],
      ReplicaSet: [{ spec: { selector: { matchLabels: THEIRS } } }],
      Pod: [{ metadata: { name: 'old', labels: { ...THEIRS, ...OURS } } }],
      Service: [{ spec: { selector } }],
    });
    await release(session, STAND_IN);
    return writes;
  }

  test('drains them if its own pods have taken over', async () => {
    expect(await writesOf(1, OURS)).toEqual([
      ['Pod', { metadata: { labels: { 'app.kubernetes.io/name': null } } }],
      ['ReplicaSet', 'deleted'],
    ]);
  });

  test.each([
    ['its own pods are not ready', 0, OURS],
    ["the Service is still the operator's", 1, THEIRS],
  ])('gives them back if %s', async (_when, available, selector) => {
    const labels = { ...THEIRS, 'cdk8s-umbrella/held-from': null };
    expect(await writesOf(available, selector)).toEqual([
      ['ReplicaSet', { metadata: expect.objectContaining({ labels }) }],
    ]);
  });
});

test('a refusal ends when its pod accepts the file or goes, even if another pod never answers', async () => {
  async function readyAfter(verdicts: Record<string, string>, before?: object) {
    jest.mocked(verdictOf).mockImplementation(async ({ metadata }) => verdicts[metadata.name] as never);
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    const { session, writes } = sessionOf({
      Limitador: [{ status: { conditions: before ? [before] : [] } }],
      Deployment: [{}],
      Service: [{}],
      ConfigMap: [{ data: { [STAND_IN.file!.key]: '[]\n' } }],
      Pod: Object.keys(verdicts).map((name) => ({ metadata: { name }, status })),
    });
    await serve(session.cluster, STAND_IN);
    return (writes.find(([kind]) => kind === 'Limitador')![1] as any).conditions[0];
  }

  const refusal = await readyAfter({ near: 'refused', far: 'silent' });
  expect(refusal).toMatchObject({ status: 'False', reason: 'ConfigurationRefused' });
  expect(await readyAfter({ near: 'silent', far: 'silent' }, refusal)).toEqual(refusal);
  expect(await readyAfter({ near: 'accepted', far: 'silent' }, refusal)).toMatchObject({ status: 'True' });
  expect(await readyAfter({ far: 'silent' }, refusal)).toMatchObject({ status: 'True' });
});

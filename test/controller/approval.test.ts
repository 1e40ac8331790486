import fc from 'fast-check';
import type { Pending } from '../../src/cluster/apply';
import { isRestOf, partsOf } from '../../src/controller/approval';

describe('an approval that is under way', () => {
  const work = (uids: readonly string[], risks: readonly string[] = []) =>
    ({ pruned: uids.map((uid) => ({ live: { metadata: { uid } } })), review: { risks } }) as unknown as Pending;
  const approvalOf = (approved: Pending) => ({
    id: '',
    generation: 1,
    version: '',
    covers: partsOf(approved).join(' '),
  });

  test('covers whatever is left of its deletions, and no other', () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.uuid(), { minLength: 1 }), fc.nat(10), ([other, ...uids], done) => {
        const [approval, left] = [approvalOf(work(uids)), uids.slice(done)];
        expect([isRestOf(approval, work(left)), isRestOf(approval, work([...left, other!]))]).toEqual([true, false]);
      }),
      { seed: 1 },
    );
  });

  test("covers a risky upgrade or a server's stop only if that was part of the question", () => {
    expect(isRestOf(approvalOf(work(['a'])), work(['a'], ['1.5']))).toBe(false);
    expect(isRestOf(approvalOf(work(['a'], ['1.5'])), work([], ['1.5']))).toBe(true);
    expect(isRestOf(approvalOf(work([], ['1.5'])), work([], ['1.5', 'limitador.mode']))).toBe(false);
    expect(isRestOf(approvalOf(work([], ['1.5'])), work(['a'], ['1.5']))).toBe(false);
  });
});

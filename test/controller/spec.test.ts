import { Syntheses } from '../../src/controller/spec';

const LEAN = { kuadrantOperator: { enabled: false } };
const resource = (spec?: object, generation = 1) => ({ metadata: { name: 'a', uid: 'u', generation }, spec }) as never;

test('an empty spec is the default stack, and no reason to delete', () => {
  const emptyInputs = (spec?: object) => new Syntheses('default').of(resource(spec)).plan.emptyInputs;
  expect([emptyInputs(), emptyInputs({ controller: { approve: ['x'] } })]).toEqual([['the spec'], ['the spec']]);
  expect(emptyInputs({ version: '1.5.2' })).toBeUndefined();
});

test("a spec may name the controller's state namespace or none, but no other", () => {
  const using = (stateNamespace?: string) => () =>
    new Syntheses('platform').of(resource({ ...LEAN, controller: { stateNamespace } }));
  expect(using()).not.toThrow();
  expect(using('platform')).not.toThrow();
  expect(using('default')).toThrow(
    /spec.controller.stateNamespace: is default, but .* in platform\n.*--state-namespace=default/,
  );
});

test('a generation is synthesized once, whether that succeeds or fails', () => {
  const syntheses = new Syntheses('default');
  const outcome = (spec: object, generation: number): unknown => {
    try {
      return syntheses.of(resource(spec, generation));
    } catch (error) {
      return error;
    }
  };
  const [good, bad] = [outcome(LEAN, 1), { ...LEAN, misspelt: 1 }];
  expect(outcome(LEAN, 1)).toBe(good);
  const error = outcome(bad, 2);
  expect(String(error)).toContain('spec.misspelt');
  expect(outcome(bad, 2)).toBe(error);
  expect(outcome(LEAN, 3)).toMatchObject({ generation: 3, plan: {} });
});

/** Where direct Limitador must agree with what limitador-operator does. */
import { find, manifestsOf, planOf } from '../support/stack';

const standalone = (limitador: object) => ({
  kuadrantOperator: { enabled: false },
  limitador: { enabled: true, mode: 'direct' as const, ...limitador },
});

test("direct Limitador's disruption budget has the labels that the operator gives it", () => {
  const budget = find(manifestsOf(standalone({ pdb: { maxUnavailable: 1 } })), 'PodDisruptionBudget');
  expect(budget.metadata.labels).toMatchObject({ app: 'limitador', 'limitador-resource': 'limitador' });
});

test('a storage class that the Limitador resource takes and a claim does not gets a warning', () => {
  const warnings = (storageClassName: string) =>
    planOf(standalone({ storage: { disk: { persistentVolumeClaim: { storageClassName } } } })).warnings;
  expect(warnings('customClass')).toMatchObject([
    { field: 'limitador.storage.disk.persistentVolumeClaim.storageClassName' },
  ]);
  expect(warnings('custom-class')).toEqual([]);
});

import { identityOf } from '../../../src/core/manifest';
import { scratch } from '../../support/cli';
import {
  documents,
  documentsIn,
  EVERYTHING,
  filesOf,
  LEAN,
  manifests,
  output,
  under,
  unmarked,
} from '../../support/gitops';
import { describeWith } from '../../support/needs';
import { find, planOf } from '../../support/stack';

test('is the YAML format and an index, and needs no gitops options', () => {
  const plan = planOf();
  const { 'kustomization.yaml': index, ...rest } = filesOf('kustomize', plan);
  expect(rest).toEqual(filesOf('yaml', plan));
  expect(documents(index)[0].resources).toEqual(Object.keys(rest));
});

describeWith(['kustomize'], 'kustomize build', () => {
  test("gives the YAML format's objects, in its order", () => {
    const plan = planOf(EVERYTHING);
    const built = documents(output('kustomize', ['build', scratch(filesOf('kustomize', plan))]));
    expect(built).toEqual(documentsIn(filesOf('yaml', plan), /./));
    expect(unmarked(built)).toEqual(unmarked(manifests(plan)));
  });

  test('takes the output as the base of an overlay', () => {
    const plan = planOf(LEAN);
    const overlay = {
      resources: ['../base'],
      sortOptions: { order: 'fifo' },
      replicas: [{ name: 'authorino-operator', count: 3 }],
    };
    const root = scratch({
      ...under('base', filesOf('kustomize', plan)),
      'prod/kustomization.yaml': JSON.stringify(overlay),
    });
    const built = documents(output('kustomize', ['build', 'prod'], root));
    expect(built.map(identityOf)).toEqual(manifests(plan).map(identityOf));
    expect(find(built, 'Deployment', 'authorino-operator').spec.replicas).toBe(3);
  });
});

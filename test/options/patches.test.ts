import { errorsOf, manifestsOf } from '../support/stack';

const target = { kind: 'ConfigMap', name: 'dns-operator-controller-env' };
const stack = (patch: object[], more = {}) => ({ crds: { enabled: false }, patches: [{ ...target, patch, ...more }] });

test('operations apply in order', () => {
  const patch = [
    { op: 'add', path: '/data', value: { A: '1', 'b/c': '2' } },
    { op: 'replace', path: '/data/b~1c', value: '3' },
    { op: 'remove', path: '/data/A' },
  ];
  const found = manifestsOf(stack(patch) as never).find(({ metadata }) => metadata.name === target.name);
  expect(found!.data).toEqual({ 'b/c': '3' });
});

test.each([
  [[], { name: 'dns-operator-controler-env' }, 'no component of the stack has a ConfigMap'],
  [[], { namespace: 'other' }, 'no component of the stack has a ConfigMap other/'],
  [[{ op: 'remove', path: '/data' }], {}, 'cannot remove /data'],
  [[{ op: 'add', path: '/data/A', value: '1' }], {}, 'cannot add /data/A'],
  [[{ op: 'add', path: '/data' }], {}, 'has no value'],
  [[{ op: 'test', path: '/kind', value: 'Secret' }], {}, '/kind has another value'],
])('a patch that does not fit is refused: %j %j', (patch, more, message) => {
  expect(JSON.stringify(errorsOf(stack(patch, more) as never))).toContain(message);
});

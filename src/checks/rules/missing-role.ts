import { fields } from '../lib/fields';
import { BINDINGS, rbac } from '../lib/kinds';
import { absence, DECLARE_REMEDY, isMissing, reference } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

const IN_EVERY_CLUSTER = /^(system:.*|cluster-admin|admin|edit|view|extension-apiserver-authentication-reader)$/;

export const missingRole: BuiltInCheck = {
  id: 'missing-role',
  severity: 'warning',
  summary: 'A binding names a Role or ClusterRole that is not present, built in or declared to be made elsewhere.',
  reason: 'The cluster accepts the binding, which grants nothing.',
  remedy: DECLARE_REMEDY,
  run(input, report) {
    for (const binding of input.ofKinds(BINDINGS)) {
      const namespace = fields(binding.manifest.roleRef).kind === 'ClusterRole' ? '' : undefined;
      for (const role of reference(binding, ['roleRef'], rbac('Role'), namespace)) {
        if (IN_EVERY_CLUSTER.test(role.name) || !isMissing(input, role)) continue;
        report(binding, { field: role.field, message: absence(input, role) });
      }
    }
  },
};

import { dig } from '../../core/manifest';
import { records, text } from '../lib/fields';
import { BINDINGS, core, CSV } from '../lib/kinds';
import { absence, DECLARE_REMEDY, isMissing, type Reference, reference } from '../lib/references';
import { distinctPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

const ACCOUNT = core('ServiceAccount');

export const missingServiceAccount: BuiltInCheck = {
  id: 'missing-service-account',
  severity: 'warning',
  summary: 'A pod or binding names a ServiceAccount that is neither present nor declared to be made elsewhere.',
  reason: 'The pod is never created, and the binding grants nothing to the account that was meant.',
  remedy: DECLARE_REMEDY,
  run(input, report) {
    // OLM creates the accounts that a bundle grants permissions to.
    const bundled = new Set(
      input
        .ofKind(CSV)
        .flatMap(({ manifest }) =>
          ['permissions', 'clusterPermissions'].flatMap((key) =>
            records(dig(manifest, 'spec', 'install', 'spec', key)),
          ),
        )
        .map(({ serviceAccountName }) => serviceAccountName),
    );
    const look = (account: Reference): void => {
      if (account.name === 'default' || bundled.has(account.name) || !isMissing(input, account)) return;
      report(account.from, { field: account.field, message: absence(input, account) });
    };
    for (const { subject: from, spec, path, namespace } of distinctPods(input)) {
      const name = text(spec.serviceAccountName);
      const field = [...path, 'spec', 'serviceAccountName'];
      if (name) look({ ...ACCOUNT, from, field, name, namespace, written: spec });
    }
    for (const binding of input.ofKinds(BINDINGS)) {
      // A component also binds accounts that its operator creates, or that its options name.
      if (binding.component) continue;
      records(binding.manifest.subjects).forEach(({ kind }, index) => {
        if (kind === ACCOUNT.kind) reference(binding, ['subjects', index], ACCOUNT).forEach(look);
      });
    }
  },
};

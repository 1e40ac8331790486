import type { Report, Subject } from '../../core/check';
import type { Inventory } from '../inventory';
import { isExternal } from '../lib/external';
import { fields, labelsOf, mention, namespaceOf, walk } from '../lib/fields';
import { AUTH_CONFIG, AUTH_POLICY, SECRET } from '../lib/kinds';
import { LabelIndex } from '../lib/label-index';
import { makerOf } from '../lib/secret-makers';
import { kuadrantNamespace, secretUses } from '../lib/secret-uses';
import { labelSelector } from '../../core/selector';
import type { BuiltInCheck } from '../built-in-check';

const whose = ({ manifest }: Subject): string =>
  manifest.kind === 'AuthPolicy' ? "Kuadrant's namespace, " : 'the namespace ';

function checkNamed(input: Inventory, report: Report): void {
  const uses = secretUses(input);
  const used = new Set(uses.map(({ namespace, name }) => input.find(SECRET, namespace, name)));
  // One that is used where it lies is no stray: tenants often give their own Secrets the same name.
  const strays = new Map(
    input
      .ofKind(SECRET)
      .filter((secret) => !used.has(secret))
      .map((secret) => [secret.manifest.metadata.name, secret]),
  );
  for (const { from, field, name, namespace } of uses) {
    const stray = strays.get(name);
    if (!stray || input.find(SECRET, namespace, name) || makerOf(input, namespace, name)) continue;
    if (isExternal(input, from, { kind: 'Secret', name, namespace })) continue;
    report(from, {
      field,
      message: `is read from ${whose(from)}${namespace}, but the only such Secret is ${mention(stray)}`,
    });
  }
}

/** API keys and trusted certificates are found by label. */
function checkSelected(input: Inventory, report: Report): void {
  const index = new LabelIndex(
    input
      .ofKind(SECRET)
      .map((secret) => ({ secret, namespace: namespaceOf(secret), labels: labelsOf(secret.manifest) })),
  );
  for (const subject of input.ofKinds([AUTH_POLICY, AUTH_CONFIG])) {
    const home = subject.manifest.kind === 'AuthPolicy' ? kuadrantNamespace(input) : namespaceOf(subject);
    walk(subject.manifest.spec, ['spec'], (key, value, path) => {
      const selector = (key === 'apiKey' || key === 'x509') && labelSelector(fields(value).selector);
      if (!selector || !home || fields(value).allNamespaces === true) return;
      const [stray] = index.select(selector);
      if (!stray || index.select(selector, home).length > 0 || index.select(selector, '').length > 0) return;
      report(subject, {
        field: [...path, 'selector'],
        message: `selects Secrets in ${whose(subject)}${home}, but matches only elsewhere, as ${mention(stray.secret)}`,
        remedy: `Move the Secrets to ${home}, or set allNamespaces: true.`,
      });
    });
  }
}

export const secretInWrongNamespace: BuiltInCheck = {
  id: 'secret-in-wrong-namespace',
  severity: 'warning',
  summary: 'A Secret is present, but not in the namespace that it is read from.',
  reason:
    "Most objects read Secrets from their own namespace, but an AuthPolicy's are read from Kuadrant's: that of the " +
    'Kuadrant resource, or else `kuadrant-system`. A Secret that is not in the input at all is never reported.',
  remedy: 'Move the Secret to the namespace that it is read from.',
  run(input, report) {
    if (input.ofKind(SECRET).length === 0) return;
    checkNamed(input, report);
    checkSelected(input, report);
  },
};

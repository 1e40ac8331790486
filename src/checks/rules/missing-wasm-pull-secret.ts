import { atLeast } from '../../core/releases';
import { isExternal } from '../lib/external';
import { namespaceOf, qualified, records, specOf, text } from '../lib/fields';
import { GATEWAY, SECRET } from '../lib/kinds';
import { releaseOf } from '../lib/release';
import { distinctPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

const NAME = 'wasm-plugin-pull-secret';

export const missingWasmPullSecret: BuiltInCheck = {
  id: 'missing-wasm-pull-secret',
  severity: 'warning',
  summary: `The wasm image is in kuadrant-operator's protected registry, and a Gateway's namespace has no \`${NAME}\`.`,
  reason:
    'Envoy Gateway pulls the image with a Secret of that fixed name, and enforces no policy without it. So does Istio in Kuadrant 1.4. From 1.5 on Istio gateways ' +
    'get the module from the operator, so a class named for Istio or OpenShift is not reported.',
  remedy: 'Create the Secret in that namespace. If it is made elsewhere, declare it.',
  run(input, report) {
    const gateways = input
      .ofKind(GATEWAY)
      .filter(
        (one) => !/istio|openshift/.test(String(specOf(one).gatewayClassName)) || !atLeast(releaseOf(input), '1.5'),
      );
    if (gateways.length === 0) return;
    const pullsProtected = distinctPods(input).some(({ spec }) =>
      records(spec.containers).some(({ env }) => {
        const valueOf = (name: string): string | undefined =>
          text(records(env).find((one) => one.name === name)?.value);
        return valueOf('RELATED_IMAGE_WASMSHIM')?.includes(valueOf('PROTECTED_REGISTRY') ?? 'registry.redhat.io');
      }),
    );
    for (const gateway of pullsProtected ? gateways : []) {
      const namespace = namespaceOf(gateway);
      if (input.find(SECRET, namespace, NAME) || isExternal(input, gateway, { kind: 'Secret', name: NAME, namespace }))
        continue;
      report(gateway, { message: `needs Secret ${qualified(namespace, NAME)} to pull the wasm image` });
    }
  },
};

import { hasDefinition } from '../lib/definitions';
import { GATEWAY } from '../lib/kinds';
import type { BuiltInCheck } from '../built-in-check';

export const gatewayApiField: BuiltInCheck = {
  id: 'gateway-api-field',
  severity: 'warning',
  summary:
    "A Gateway, route or ReferenceGrant has a field that Gateway API 1.4's standard channel lacks or types otherwise.",
  reason:
    'The API server refuses it, unless its CRDs are newer or experimental. This covers names, types and required ' +
    'fields. When the CRD is known, `schema-violation` gives the whole verdict instead.',
  remedy: 'Correct the field, or give the CRD that your cluster has.',
  run(input, report) {
    for (const [kind, subjects] of input.kinds()) {
      if (kind.group !== GATEWAY.group || hasDefinition(input, kind)) continue;
      const { GATEWAY_SPECS } = require('../../apis/gateway-api') as typeof import('../../apis/gateway-api');
      const { specFaults } = require('../schema/validate') as typeof import('../schema/validate');
      const schema = Object.hasOwn(GATEWAY_SPECS, kind.kind) ? GATEWAY_SPECS[kind.kind] : undefined;
      if (!schema) continue;
      for (const subject of subjects)
        for (const fault of specFaults(subject.manifest.spec, schema)) report(subject, fault);
    }
  },
};

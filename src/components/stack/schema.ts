import { anyJson, boolean, integer, list, map, object, string } from '../../apis/schema';
import { authorinoSchema } from '../authorino/options';
import { checksSchema } from '../../options/schema/checks';
import { dnsOperatorSchema } from '../dns-operator/options';
import { gitopsSchema, olmSchema } from '../../options/schema/gitops';
import { helmSchema } from '../../options/schema/helm';
import { kuadrantOperatorSchema } from '../kuadrant-operator/options';
import { limitadorSchema } from '../limitador/options';
import { mcpGatewaySchema } from '../mcp-gateway/options';
import { shared } from '../../options/schema/shared';
import { trusteeSchema } from '../trustee/options';

/** The one schema of construct props, stack files and Helm values. */
export const stackSchema = object(
  'A stack. Everything is optional.',
  {
    formatVersion: integer('The version of this format.', { enum: [1], default: 1 }),
    ...shared,
    createNamespace: boolean('Emit the namespace, marked to be kept. Turn this off for one that exists.', {
      default: true,
    }),
    installCRDs: boolean('Emit the CRDs.', { 'x-lifecycle': { replacedBy: 'crds.enabled' } }),
    include: list(
      'Files or folders of your own manifests, to order and check with the rest. The annotation `cdk8s-umbrella/phase` names a phase.',
      string(undefined, { minLength: 1, format: 'path' }),
    ),
    kuadrantOperator: kuadrantOperatorSchema,
    authorino: authorinoSchema,
    limitador: limitadorSchema,
    dnsOperator: dnsOperatorSchema,
    mcpGateway: mcpGatewaySchema,
    trustee: trusteeSchema,
    checks: checksSchema,
    custom: map('Settings of your own objects, which an app declares with `exposeValue`.', anyJson()),
    gitops: gitopsSchema,
    helm: helmSchema,
    olm: olmSchema,
  },
  { title: 'StackOptions' },
);

import type { AuthorinoOptions } from '../../../imports/options';
import { and, each, eq, get, includes, isSet, not, unlessEmpty } from '../../values';
import { AUTHORINO_DIRECT_ONLY, authorinoSchema } from './options';
import { type Context, enabledWithKuadrant, type SectionDefinition } from '../base/context';
import { checkMode } from '../base/server';
import { controllerServesKuadrant } from '../base/stand-in';
import { direct } from './direct';
import { type Instance, instanceOf } from './instance';
import { operated, operatorSettings } from './operated';
import { directUnderKuadrant } from './under-kuadrant';
import { admitsKuadrant } from './selector';

function check({ options, kuadrant }: Context<AuthorinoOptions>, { listenerTls, ports }: Instance): void {
  options.warn(
    and(kuadrant, listenerTls.enabled),
    'listener.tls',
    "Kuadrant's gateways call Authorino without TLS, so they would deny every request unless you reconfigure them",
    'Leave it off, and use kuadrantOperator.mtls to encrypt that traffic.',
  );
  options.refuse(
    and(kuadrant, eq(ports.grpc, 0)),
    'listener.ports.grpc',
    "is off, and Kuadrant's gateways use only this port",
    'Remove the setting.',
  );
  options.refuse(
    and(kuadrant, not(admitsKuadrant(options.value('authConfigLabelSelectors')))),
    'authConfigLabelSelectors',
    "does not match Kuadrant's AuthConfigs, whose only labels are kuadrant.io/managed=true and kuadrant.io/auth=true, so every request under an AuthPolicy would be denied",
    'Remove it, or use kuadrant.io/managed=true. For other AuthConfigs, add a second Authorino with its own name.',
  );
  const unnamed = each(get(options.value('volumes'), 'items'), (item) => not(isSet(unlessEmpty(get(item, 'name')))));
  options.refuse(
    includes(unnamed, true),
    'volumes.items',
    'has a volume with no name, which Kubernetes refuses in a pod',
    'Name each volume.',
  );
}

export const authorino: SectionDefinition<AuthorinoOptions> = {
  name: 'authorino',
  path: ['authorino'],
  schema: authorinoSchema,
  helm: { resourceKind: 'Authorino' },
  enabled: (stack) => enabledWithKuadrant(stack, 'authorino'),
  operatorSettings,
  render(context) {
    const isDirect = context.options.fixed('mode') === 'direct';
    const instance = instanceOf(context, checkMode(context, 'authorino', AUTHORINO_DIRECT_ONLY), isDirect);
    check(context, instance);
    if (!isDirect) return operated(context, instance);
    return (controllerServesKuadrant(context.stack) ? directUnderKuadrant : direct)(context, instance);
  },
};

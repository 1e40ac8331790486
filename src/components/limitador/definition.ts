import type { LimitadorOptions } from '../../../imports/options';
import { and, isSet, unlessEmpty } from '../../values';
import { LIMITADOR_DIRECT_ONLY, limitadorSchema } from './options';
import { enabledWithKuadrant, type SectionDefinition } from '../base/context';
import { checkMode } from '../base/server';
import { controllerServesKuadrant } from '../base/stand-in';
import { direct } from './direct';
import { instanceOf } from './instance';
import { operated, operatorSettings } from './operated';
import { directUnderKuadrant } from './under-kuadrant';

export const limitador: SectionDefinition<LimitadorOptions> = {
  name: 'limitador',
  path: ['limitador'],
  schema: limitadorSchema,
  helm: { resourceKind: 'Limitador' },
  enabled: (stack) => enabledWithKuadrant(stack, 'limitador'),
  operatorSettings,
  render(context) {
    const { options, kuadrant } = context;
    options.refuse(
      and(kuadrant, isSet(unlessEmpty(options.value('limits')))),
      'limits',
      'kuadrant-operator replaces this list with what the policies yield',
      'Write RateLimitPolicies, or run Limitador without Kuadrant.',
    );
    options.refuse(
      and(kuadrant, isSet(options.value('metricLabelsDefault'))),
      'metricLabelsDefault',
      'kuadrant-operator owns this field',
      'Write a TelemetryPolicy, or run Limitador without Kuadrant.',
    );
    const isDirect = options.fixed('mode') === 'direct';
    const instance = instanceOf(context, checkMode(context, 'limitador', LIMITADOR_DIRECT_ONLY), isDirect);
    if (!isDirect) return operated(context, instance);
    return (controllerServesKuadrant(context.stack) ? directUnderKuadrant : direct)(context, instance);
  },
};

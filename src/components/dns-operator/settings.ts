import type { DnsOperatorOptions } from '../../../imports/options';
import { isSet, join, type Opt, unlessEmpty, when } from '../../values';
import type { Settings } from '../../values/settings';
import type { Context, OperatorSettings } from '../base/context';
import { flag, variable } from '../base/workload';

/** The options that are flags of dns-operator, by flag. It also reads each from a variable of that name in capitals. */
export function flagsOf(options: Settings<DnsOperatorOptions>): Record<string, Opt<string | boolean>> {
  const providers = unlessEmpty(options.value('providers'));
  return {
    'log-level': options.value('logLevel'),
    'log-mode': options.value('logMode'),
    provider: when(isSet(providers), join(providers, ',')),
    'delegation-role': options.value('delegationRole'),
    group: options.value('group'),
    'cluster-secret-label': options.value('clusterSecretLabel'),
    'enable-probes': options.value('enableProbes'),
    'insecure-health-checks': options.value('insecureHealthChecks'),
    'min-requeue-time': options.value('minRequeueTime'),
    'max-requeue-time': options.value('maxRequeueTime'),
    'valid-for': options.value('validFor'),
  };
}

export function argsOf(options: Settings<DnsOperatorOptions>): Opt<string>[] {
  return Object.entries(flagsOf(options)).map(([name, value]) => flag(name, value));
}

export function operatorSettings({ options }: Context<DnsOperatorOptions>): OperatorSettings {
  const watched = unlessEmpty(options.value('watchNamespaces'));
  const env = [
    variable('WATCH_NAMESPACES', when(isSet(watched), join(watched, ','))),
    variable('CLUSTER_SECRET_NAMESPACE', options.value('clusterSecretNamespace')),
  ];
  return { args: argsOf(options), env };
}

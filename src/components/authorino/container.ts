/** Authorino's arguments and volumes in direct mode, in the order that its operator gives them. */
import type { AuthorinoOptions } from '../../../imports/options';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { flag, literal } from '../base/workload';
import { caBundleMount } from './ca-bundle';
import type { Instance, Tls } from './instance';

type Options = Settings<AuthorinoOptions>;

const certFile = (stem: string): string => `/etc/ssl/certs/${stem}.crt`;
const keyFile = (stem: string): string => `/etc/ssl/private/${stem}.key`;

function tlsFlags({ enabled }: Tls, prefix: string, stem: string): v.Opt<string>[] {
  return [v.when(enabled, `--${prefix}=${certFile(stem)}`), v.when(enabled, `--${prefix}-key=${keyFile(stem)}`)];
}

/** The settings whose defaults differ under Kuadrant. */
export interface Scope {
  readonly clusterWide: v.Opt<boolean>;
  readonly supersedingHostSubsets: v.Opt<boolean>;
  readonly tracing: v.Opt<NonNullable<AuthorinoOptions['tracing']>>;
}

/** @param several whether more than one pod may run */
export function argsOf(options: Options, instance: Instance, scope: Scope, several: v.Condition): v.Val<unknown[]> {
  const [listener, metrics] = [options.section('listener'), options.section('metrics')];
  const [kubeClient, redact] = [options.section('kubeClient'), options.section('logRedact')];
  const { tracing } = scope;
  const endpoint = v.unlessEmpty(v.get(tracing, 'endpoint'));
  const address = (name: string, port: v.Opt<number>): v.Opt<string> =>
    v.when(v.isSet(port), v.text`--${name}=:${port}`);
  const repeated = (name: string, values: v.Opt<readonly string[]>): v.Val<string[]> =>
    v.each(values, (value) => v.text`--log-redact-${name}=${literal(value)}`);
  const tags = v.each(
    v.entries(v.when(v.isSet(endpoint), v.get(tracing, 'tags'))),
    (tag) => v.text`--tracing-service-tag=${literal(v.get(tag, 'key'))}=${literal(v.get(tag, 'value'))}`,
  );
  return v.concat(
    [
      v.when(v.not(scope.clusterWide), v.text`--watch-namespace=${instance.objects.namespace}`),
      flag('auth-config-label-selector', v.unlessEmpty(options.value('authConfigLabelSelectors'))),
      flag('secret-label-selector', v.unlessEmpty(options.value('secretLabelSelectors'))),
      v.when(scope.supersedingHostSubsets, '--allow-superseding-host-subsets'),
      flag('log-level', options.value('logLevel')),
      flag('log-mode', options.value('logMode')),
      flag('timeout', listener.value('timeout')),
      flag('ext-auth-grpc-port', instance.givenGrpcPort),
      flag('ext-auth-http-port', listener.section('ports').value('http')),
      ...tlsFlags(instance.listenerTls, 'tls-cert', 'tls'),
      flag('oidc-http-port', options.section('oidcServer').value('port')),
      ...tlsFlags(instance.oidcTls, 'oidc-tls-cert', 'oidc'),
      flag('evaluator-cache-size', options.value('evaluatorCacheSize')),
      flag('tracing-service-endpoint', endpoint),
    ],
    tags,
    [
      v.when(v.and(v.isSet(endpoint), v.get(tracing, 'insecure')), '--tracing-service-insecure'),
      v.when(metrics.value('deep'), '--deep-metrics-enabled'),
      address('metrics-addr', metrics.value('port')),
      address('health-probe-addr', options.section('healthz').value('port')),
      v.when(several, '--enable-leader-election'),
      flag('max-http-request-body-size', listener.value('maxHttpRequestBodySize')),
      flag('kube-client-qps', kubeClient.value('qps')),
      flag('kube-client-burst', kubeClient.value('burst')),
    ],
    repeated('add-field', redact.value('addFields')),
    repeated('remove-field', redact.value('removeFields')),
    repeated('add-header', redact.value('addHeaders')),
    repeated('remove-header', redact.value('removeHeaders')),
  );
}

export function volumesOf(options: Options, instance: Instance): { volumes: unknown; mounts: unknown } {
  const given = options.value('volumes');
  const items = v.get(given, 'items');
  const volumes = v.each(items, (item) => {
    const keys = v.unlessEmpty(v.get(item, 'items'));
    const sources = v.concat<object>(
      v.each(v.get(item, 'configMaps'), (name) => ({ configMap: { name, items: keys } })),
      v.each(v.get(item, 'secrets'), (name) => ({ secret: { name, items: keys } })),
    );
    return { name: v.get(item, 'name'), projected: { sources, defaultMode: v.get(given, 'defaultMode') } };
  });
  const mounts = v.each(items, (item) => ({ name: v.get(item, 'name'), mountPath: v.get(item, 'mountPath') }));

  const certificates = [
    { ...instance.listenerTls, name: 'tls-cert', stem: 'tls' },
    { ...instance.oidcTls, name: 'oidc-cert', stem: 'oidc' },
  ];
  const tlsVolumes = certificates.map(({ enabled, name, secret }) =>
    v.when(enabled, { name, secret: { secretName: secret } }),
  );
  // Single files, since a whole folder at /etc/ssl/certs would hide the system's trusted roots.
  const tlsMounts = certificates.flatMap(({ enabled, name, stem }) => [
    v.when(enabled, { name, mountPath: certFile(stem), subPath: 'tls.crt', readOnly: true }),
    v.when(enabled, { name, mountPath: keyFile(stem), subPath: 'tls.key', readOnly: true }),
  ]);
  const ca = caBundleMount(options);
  return {
    volumes: v.unlessEmpty(v.concat<object>(volumes, [...tlsVolumes, ca.volume])),
    mounts: v.unlessEmpty(v.concat<object>(mounts, [...tlsMounts, ca.mount])),
  };
}

/** The add-ons that Kuadrant builds on. An add-on with one of these names takes its defaults from here. */
import { dig, type Manifest } from '../../core/manifest';

type Values = Readonly<Record<string, unknown>>;

export interface Preset {
  /** A Helm repository, or a path in a registry. */
  readonly repo: string;
  /** In `repo`, all at one version and with the same values. The last is the one that the add-on is named after. */
  readonly charts: readonly string[];
  readonly version: string;
  readonly namespace?: string;
  readonly values: Values;
  /** What upstream tests Kuadrant's lines before `PRESETS_LINE` with, where the pinned version is far from that. */
  readonly earlier?: string;
  /** API groups whose CRDs are in its chart, and are left to another add-on. */
  readonly without?: readonly string[];
  /** Its CRDs that only server-side apply can take, which no user can change. */
  readonly largeCrds?: readonly string[];
  /** The image of the gateways that it starts, which is in none of its pods. */
  readonly proxy?: {
    /** Undefined where it cannot be told. */
    readonly image: (version: string, values: Values) => string | undefined;
    /** Where a user names another, for messages. */
    readonly namedIn: string;
    /** Values that spell the image out, so that a registry or a digest can be put in. */
    readonly values?: (image: string) => Values;
    /** An object that does so, where the chart has no such value. */
    readonly object?: (image: string | undefined) => Manifest;
  };
}

/** The line of Kuadrant whose tests the pinned versions follow: the same minor versions, at their latest patch. */
export const PRESETS_LINE = '1.5';

const ENVOY = { repo: 'oci://docker.io/envoyproxy', version: 'v1.7.5' };

export const PRESETS = {
  // Gateway API publishes no chart. This one holds the CRDs of its release 1.4.1.
  'gateway-api': {
    ...ENVOY,
    charts: ['gateway-crds-helm'],
    values: { crds: { gatewayAPI: { enabled: true, channel: 'standard' } } },
  },
  // Kuadrant uses only its stable API, and the release that Kuadrant is tested with gets no fixes any more.
  'cert-manager': {
    repo: 'oci://quay.io/jetstack/charts',
    charts: ['cert-manager'],
    version: 'v1.21.1',
    namespace: 'cert-manager',
    values: { crds: { enabled: true } },
  },
  'envoy-gateway': {
    ...ENVOY,
    charts: ['gateway-helm'],
    namespace: 'envoy-gateway-system',
    // Kuadrant connects the gateways to Authorino and Limitador by an EnvoyPatchPolicy.
    values: { config: { envoyGateway: { extensionApis: { enableEnvoyPatchPolicy: true } } } },
    earlier: 'v1.2.6',
    // Its chart has the experimental channel, which would replace or mix with the one that the cluster has.
    without: ['gateway.networking.k8s.io', 'gateway.networking.x-k8s.io'],
    largeCrds: ['envoyproxies.gateway.envoyproxy.io'],
    proxy: {
      // It is compiled into the controller.
      image: (version) => (version === ENVOY.version ? 'docker.io/envoyproxy/envoy:distroless-v1.37.5' : undefined),
      namedIn: "in an EnvoyProxy of your own, as its copy in that registry, for your GatewayClass's parametersRef",
      object: (image) => ({
        apiVersion: 'gateway.envoyproxy.io/v1alpha1',
        kind: 'EnvoyProxy',
        metadata: { name: 'envoy-gateway' },
        spec: image
          ? { provider: { type: 'Kubernetes', kubernetes: { envoyDeployment: { container: { image } } } } }
          : {},
      }),
    },
  },
  istio: {
    repo: 'https://istio-release.storage.googleapis.com/charts',
    charts: ['base', 'istiod'],
    version: '1.29.6',
    namespace: 'istio-system',
    values: {
      // istiod changes the default, Ignore, to this once it runs, and every later apply would change it back.
      base: { validationFailurePolicy: 'Fail' },
      // All that istiod lacks for Pod Security `restricted`.
      seccompProfile: { type: 'RuntimeDefault' },
    },
    earlier: '1.27.1',
    proxy: {
      image: (version, { global }) => {
        const given = [['hub'], ['tag'], ['variant'], ['proxy', 'image']].some((path) => dig(global, ...path));
        return version.startsWith('1.29.') && !given ? `docker.io/istio/proxyv2:${version}` : undefined;
      },
      namedIn: 'in values.global.proxy.image',
      values: (image) => ({ global: { proxy: { image } } }),
    },
  },
} as const satisfies Record<string, Preset>;

export function presetNamed(name: string): Preset | undefined {
  return Object.hasOwn(PRESETS, name) ? PRESETS[name as keyof typeof PRESETS] : undefined;
}

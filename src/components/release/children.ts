/**
 * An operator that Kuadrant's control plane deploys. The control plane overwrites every field that its own copy of the
 * operator's chart has, so each option either moves to where that leaves it alone, or is refused.
 */
import type { DnsOperatorOptions, StackOptions } from '../../../imports/options';
import { dig } from '../../core/manifest';
import { operator as OPERATOR_OPTIONS } from '../../options/schema/workload';
import type { Part, Rendering } from '../../tree/definition';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { accountPullSecretsOf, type Context, kuadrantEnabled } from '../base/context';
import { pinned } from '../base/images';
import { hasValue } from '../base/server';
import { variable } from '../base/workload';
import { flagsOf } from '../dns-operator/settings';
import type { Fields, UpstreamRelease } from './model';
import { type Child, DNS_OPERATOR, isCrd, isUpstreams, MCP_GATEWAY } from './programs';

type Options = Settings<Record<string, unknown>>;

const operatorOptionsOf = ({ operatorKey }: Child, section: Options): Options =>
  operatorKey ? (section.section(operatorKey) as Options) : section;

/** The children's `image` options, as the variables of kuadrant-operator that it reads them from. */
export function childImageSettings(
  { controlPlane, version }: UpstreamRelease,
  stack: Settings<StackOptions>,
): v.Opt<object>[] {
  stack.refuse(
    controlPlane?.children.includes(MCP_GATEWAY) && stack.fixed('mcpGatewayVersion') !== undefined,
    'mcpGatewayVersion',
    `Kuadrant ${version} deploys its own release of mcp-gateway`,
    'Remove it. For other images, set mcpGateway.image and mcpGateway.brokerImage.',
  );
  return (controlPlane?.children ?? []).flatMap((child) => {
    const options = operatorOptionsOf(child, stack.section(child.section) as Options);
    const image = (name: string, key: string) => variable(name, pinned(stack, options.value(key) as v.Opt<string>));
    const broker = child === MCP_GATEWAY ? [image(`${child.imageVariable}_BROKER`, 'brokerImage')] : [];
    return [image(child.imageVariable, 'image'), ...broker];
  });
}

function refuseOverwritten(child: Child, { version }: UpstreamRelease, section: Options): void {
  const options = operatorOptionsOf(child, section);
  const isDns = child === DNS_OPERATOR;
  const deploys = `Kuadrant ${version} deploys ${child.name} itself`;
  const remedy = 'Remove it, or stay on a release without a control plane.';
  // dns-operator sets up its log before it reads its ConfigMap, so not even logLevel and logMode can move there.
  for (const key of Object.keys(OPERATOR_OPTIONS).filter((each) => each !== 'image')) {
    const given = options.fixed(key);
    const isWhatItDoes = (key === 'replicas' && given === 1) || dig(given, 'enabled') === false;
    options.refuse(
      hasValue(given) && !isWhatItDoes,
      key,
      `${deploys}, from a chart that takes no settings, and overwrites changes`,
      remedy,
    );
  }
  for (const key of isDns ? ['watchNamespaces', 'clusterSecretNamespace'] : []) {
    const message = `${deploys}, and sets this variable on the Deployment, where it beats the ConfigMap`;
    options.refuse(hasValue(options.fixed(key)), key, message, remedy);
  }
  if (child.operatorKey) options.refuse(options.fixed('enabled') === false, 'enabled', `${deploys}, always`, remedy);
  const crds = section.fixed('crds');
  section.refuse(
    dig(crds, 'enabled') === false || hasValue(dig(crds, 'from')),
    'crds',
    `${deploys}, with its CRDs`,
    remedy,
  );
}

/** The control plane writes these objects too, so ours state no label that it would set otherwise. */
function sharedParts(child: Child, parts: readonly Part[], { options, stack }: Context<never>): Part[] {
  return parts.flatMap((part): Part[] => {
    const { metadata } = part.manifest;
    if (part.id === 'operator-network-policy') {
      const spec = { ...(part.manifest.spec as Fields), podSelector: { matchLabels: child.podLabels } };
      return [{ ...part, manifest: { ...part.manifest, spec } }];
    }
    const shared = (fields: Fields, wanted: unknown): Part[] => {
      const manifest = { ...part.manifest, ...fields, metadata: { ...metadata, labels: undefined } };
      return [{ ...part, manifest, when: v.and(part.when ?? true, v.isSet(wanted)) }];
    };
    if (part.id === 'operator-account') {
      const imagePullSecrets = accountPullSecretsOf(stack);
      return shared({ imagePullSecrets }, imagePullSecrets);
    }
    if (part.id !== 'operator-env') return [];
    const entries = Object.entries(flagsOf(options as Settings<DnsOperatorOptions>)).map(([flag, value]) => [
      flag.toUpperCase().replaceAll('-', '_'),
      v.when(v.isSet(value), v.text`${value}`),
    ]);
    const data = v.unlessEmpty(v.merge(Object.fromEntries(entries)));
    return shared({ data }, data);
  });
}

export function asChild(
  child: Child,
  rendering: Rendering,
  release: UpstreamRelease,
  context: Context<never>,
): Rendering {
  const { stack } = context;
  refuseOverwritten(child, release, context.options as Options);
  stack.refuse(
    v.not(kuadrantEnabled(stack)),
    'kuadrantOperator.enabled',
    `is off, and in Kuadrant ${release.version} nothing else brings ${child.name} and its CRDs`,
    'Turn it on, or remove release to run this component from a built-in version.',
  );
  const isOperators = (part: Part): boolean =>
    isUpstreams(part) || part.id.startsWith('operator-') || isCrd(part.manifest);
  const parts = [
    ...rendering.parts.filter((part) => !isOperators(part)),
    ...sharedParts(child, rendering.parts, context),
  ];
  return {
    parts,
    describe() {
      const { olmPackage: _, reselected: __, images = [], ...traits } = rendering.describe();
      // kuadrant-operator lists the images of the operators. A server's comes last.
      return { ...traits, images: child.operatorKey ? images.slice(-1) : [] };
    },
  };
}

/** What Authorino and Limitador share: the choice of mode, and the settings of a Deployment that we run ourselves. */
import type { OperatorOptions, ServerOptions, StackOptions } from '../../../imports/options';
import type { Part } from '../../tree/definition';
import { Phase } from '../../core/phase';
import { operatorSchema } from '../../options/schema/workload';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { releaseIn } from '../release';
import type { Context } from './context';
import { hasLock } from './images';
import type { Objects } from './objects';
import { controllerServesKuadrant } from './stand-in';
import { deployment, fixedId, SCHEDULING, type Workload } from './workload';

interface ModeOptions {
  readonly mode?: 'operator' | 'direct';
  readonly name?: string;
  readonly operator?: OperatorOptions;
}

export const hasValue = (value: unknown): boolean =>
  value !== undefined && (typeof value !== 'object' || Object.values(value as object).some(hasValue));

/** The end of a remedy whose later ways out are refused by a release that deploys this server's operator itself. */
export function unlessControlPlane(stack: Settings<StackOptions>, server: string): string {
  const release = releaseIn(stack);
  return release?.controlPlane?.children.some(({ component }) => component === server)
    ? ` Kuadrant ${release.version} deploys ${server}-operator itself, so for any but the first of these, also remove release.`
    : '';
}

const BY_CONTROLLER = 'set controller.image and install the output of --format controller';

/** Refuses what the chosen mode, or Kuadrant, cannot do. Returns the instance's name. */
export function checkMode<Options extends ModeOptions>(
  { options, stack, kuadrant }: Context<Options>,
  server: string,
  directOnly: readonly (keyof Options & string)[],
): string {
  const name = options.fixed('name') ?? server;
  const alone = `kuadrantOperator.enabled: false and ${server}.enabled: true`;
  const caveat = unlessControlPlane(stack, server);
  options.refuse(
    v.and(kuadrant, name !== server),
    'name',
    `kuadrant-operator looks only for the instance named ${server}`,
    `Remove the name, or set ${alone}.${caveat}`,
  );
  // A remedy that changes the mode names what the other mode would refuse.
  // Only what this mode refuses is fixed, since a chart must go on taking the rest.
  const isDirect = options.fixed('mode') === 'direct';
  const given = directOnly.filter((key) => hasValue(isDirect ? options.atSynthesis(key) : options.fixed(key)));
  const hasOperator = hasValue(isDirect ? options.fixed('operator') : options.atSynthesis('operator'));
  const without = (keys: readonly string[]): string =>
    keys.length > 0 ? ` and remove ${keys.map((key) => `${server}.${key}`).join(', ')}` : '';
  const toDirect = `${server}.mode: direct${without(hasOperator ? ['operator'] : [])}`;
  const served = controllerServesKuadrant(stack);
  // Neither a chart's values nor a construct's own props can bring the controller.
  const offered = !served && kuadrant === true && stack.atSynthesis(server as keyof StackOptions) !== undefined;
  if (isDirect) {
    const toOperator = `mode: operator${without(given)}`;
    options.refuse(
      v.and(kuadrant, !served),
      'mode',
      `direct mode cannot run together with kuadrant-operator, which needs ${server}-operator to act on the resource that it writes and to report its status. Without that, policies are never enforced`,
      `Use ${toOperator}, or set ${alone}.${offered ? ` To have umbrella controller do that operator's job, ${BY_CONTROLLER}.` : ''}${caveat}`,
    );
    options.refuse(
      served && caveat !== '',
      'mode',
      `Kuadrant ${releaseIn(stack)?.version} deploys ${server}-operator itself, which would overwrite a direct server`,
      `Use ${toOperator}, or remove release.`,
    );
    options.refuse(
      hasOperator,
      'operator',
      'there is no operator in direct mode',
      `Remove this section, or use ${toOperator}.`,
    );
    return name;
  }
  for (const key of given) {
    const message = `${server}-operator cannot set this on the server that it runs`;
    const move = Object.hasOwn(operatorSchema.properties ?? {}, key)
      ? `, or move it under ${server}.operator if you mean the operator's own pod`
      : '';
    options.refuse(v.not(kuadrant), key, message, `Set ${toDirect}${move}.`);
    const underKuadrant =
      served || offered
        ? ` To have it under Kuadrant, set ${toDirect}, ${served ? 'and install the output of --format controller' : `then ${BY_CONTROLLER}`}.`
        : '';
    options.refuse(
      kuadrant,
      key,
      underKuadrant ? message : `${message}, and Kuadrant needs that operator`,
      `Remove it${move}.${underKuadrant} To have it on a server without Kuadrant, set ${alone} and ${toDirect}.${caveat}`,
    );
  }
  return name;
}

/** Warns that the stack's `scheduling` does not reach a server's pods. */
export function warnUnscheduled(
  stack: Settings<StackOptions>,
  server: string,
  { when = true, takesAffinity }: { when?: v.Condition; takesAffinity?: v.Condition } = {},
): void {
  const scheduling = stack.section('scheduling');
  const lost = SCHEDULING.map((key) =>
    v.and(v.isSet(v.unlessEmpty(scheduling.value(key))), v.not(key === 'affinity' && takesAffinity)),
  );
  stack.warn(
    v.and(when, v.or(...lost), v.not(scheduling.value('exceptOperands'))),
    'scheduling',
    `does not all reach the pods that ${server}-operator makes, since its resource has no fields for that`,
    "Place them with the namespace's default node selector and tolerations. Set scheduling.exceptOperands to accept this.",
  );
}

/** What an instance brings of its operator. */
export interface OwnOperator {
  readonly parts: Part[];
  readonly images: string[];
  /** Whether the resource must name the server's image, since the operator's default is not this instance's to set. */
  readonly namesImage: v.Val<boolean>;
}

/** The operator's parts, unless it is installed some other way or by another instance in the cluster. */
export function ownOperator(
  { options, stack, claim }: Context<ModeOptions>,
  name: string,
  render: (options: Settings<OperatorOptions>) => { parts: Part[]; image: v.Val<string> },
): OwnOperator {
  const operator = options.section('operator');
  const enabled = v.orElse(operator.value('enabled'), true);
  const namesImage = v.and(v.not(enabled), hasLock(stack) || v.isSet(stack.value('containerRegistry')));
  if (v.isNever(enabled)) return { parts: [], images: [], namesImage };
  if (!claim(name)) {
    options.refuse(
      hasValue(options.fixed('operator')),
      'operator',
      `a cluster has one ${name}, and an earlier instance already brings it`,
      'Move these settings to the first instance.',
    );
    return { parts: [], images: [], namesImage: true };
  }
  const { parts, image } = operator.whileOn(enabled, () => render(operator));
  return {
    parts: parts.map((part) => ({ ...part, when: v.and(enabled, part.when ?? true) })),
    images: [image as string],
    namesImage,
  };
}

/** How many pods a server may come to. */
export interface Scale {
  readonly autoscaled: v.Val<boolean>;
  readonly least: v.Val<number>;
  readonly most: v.Val<number>;
}

export function scaleOf(options: Settings<ServerOptions>, replicas: v.Val<number>): Scale {
  const autoscaling = options.section('autoscaling');
  const max = autoscaling.value('maxReplicas');
  const given = [max, autoscaling.value('minReplicas'), autoscaling.value('targetMemoryUtilizationPercentage')];
  const autoscaled = v.orElse(autoscaling.value('enabled'), v.or(...given.map(v.isSet)));
  const least = v.when(autoscaled, v.orElse(autoscaling.value('minReplicas'), replicas), replicas);
  autoscaling.refuse(
    v.and(autoscaled, v.or(v.gt(least, max), v.gt(1, least))),
    'maxReplicas',
    'must be set, and no less than minReplicas, which must be at least 1',
    'Set minReplicas and maxReplicas, or turn autoscaling off.',
  );
  return { autoscaled, least, most: v.when(autoscaled, v.orElse(max, least), replicas) };
}

const HANDLERS = ['exec', 'grpc', 'httpGet', 'tcpSocket'] as const;

/** A probe with the user's fields. A probe has one handler, so theirs takes the place of ours. */
function probeOf(given: ServerOptions['livenessProbe'] | v.Opt<never>, { httpGet, ...timing }: Probe): v.Val<object> {
  const replaced = v.or(...HANDLERS.map((handler) => v.isSet(v.get(given, handler))));
  return v.merge(timing, v.when(v.not(replaced), { httpGet }), given);
}

type Probe = { readonly httpGet: object; readonly [field: string]: unknown };

/** A server that we run ourselves. */
export interface Server extends Omit<Workload, 'phase' | 'replicas' | 'securityContext' | 'podSecurityContext'> {
  readonly scale: Scale;
  readonly livenessProbe: Probe;
  readonly readinessProbe: Probe;
  /** Whether it writes to a volume, which must then belong to its group. */
  readonly writes?: v.Condition;
}

/** Both images run as a named user with this id. */
const SERVER_USER = 1000;

/** The Deployment and its autoscaler. */
export function serverParts(
  objects: Objects,
  options: Settings<ServerOptions>,
  stack: Settings<StackOptions>,
  server: Server,
): Part[] {
  const { name, scale } = server;
  const user = fixedId(stack, SERVER_USER);
  const autoscaling = options.section('autoscaling');
  const metric = (name: string, averageUtilization: v.Opt<number>): object => ({
    type: 'Resource',
    resource: { name, target: { type: 'Utilization', averageUtilization } },
  });
  const memory = autoscaling.value('targetMemoryUtilizationPercentage');
  return [
    deployment('deployment', objects, options, stack, {
      ...server,
      phase: Phase.WORKLOADS,
      // Declaring it would undo the autoscaler's work at every apply.
      replicas: v.when(v.not(scale.autoscaled), scale.least),
      container: {
        ...server.container,
        livenessProbe: probeOf(options.value('livenessProbe') as v.Opt<never>, server.livenessProbe),
        readinessProbe: probeOf(options.value('readinessProbe') as v.Opt<never>, server.readinessProbe),
      },
      securityContext: v.merge({ readOnlyRootFilesystem: true }, options.value('securityContext')),
      podSecurityContext: v.merge(
        { runAsUser: user, fsGroup: v.when(server.writes, user) },
        options.value('podSecurityContext'),
      ),
      // Both servers take settings from the environment, which a neighbouring Service's variables could override.
      pod: { enableServiceLinks: false, ...server.pod },
    }),
    objects.part('autoscaler', Phase.WORKLOADS, {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      name,
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        minReplicas: scale.least,
        maxReplicas: scale.most,
        metrics: [
          metric('cpu', v.orElse(autoscaling.value('targetCPUUtilizationPercentage'), 80)),
          v.when(v.isSet(memory), metric('memory', memory)),
        ],
      },
      when: scale.autoscaled,
    }),
  ];
}

/** Refuses two of a server's ports that are the same. A port of 0 is off. */
export function checkPorts(options: Settings<unknown>, ports: Readonly<Record<string, v.Val<number>>>): void {
  const all = Object.entries(ports);
  for (const [index, [key, port]] of all.entries()) {
    for (const [other, otherPort] of all.slice(0, index)) {
      const clash = v.and(v.gt(port, 0), v.eq(port, otherPort));
      options.refuse(clash, key, `is the same port as ${other}`, 'Give each its own port.');
    }
  }
}

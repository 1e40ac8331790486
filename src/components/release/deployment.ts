/** An operator's Deployment from a release, with what the options make of the built-in one laid over it. */
import type { StackOptions, WorkloadOptions } from '../../../imports/options';
import { dig } from '../../core/manifest';
import type { Draft } from '../../tree/definition';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import type { OperatorSettings } from '../base/context';
import { pinned } from '../base/images';
import { RESTRICTED_CONTAINER, RESTRICTED_POD, resourcesOf } from '../base/workload';
import { localized, ownLabels } from './localize';
import { type Fields, labelsAt, managerOf, mapsAt, type UpstreamRelease, type ReleasedOperator } from './model';
import { placementWith } from './placement';
import { podLabelsWith } from './selected-labels';
import { selectorOf } from './selectors';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

export interface Overlay {
  readonly release: UpstreamRelease;
  readonly stack: Settings<StackOptions>;
  /** The operator's own options. */
  readonly options: Settings<WorkloadOptions>;
  readonly settings: OperatorSettings;
}

const at = (value: unknown, ...path: string[]): Fields => (dig(value, ...path) ?? {}) as Fields;

/**
 * A release's arguments, less each flag that an option sets. A repeated flag may add to a list, as `--provider` does.
 * @param written the same arguments before they were localized, which are plain text.
 */
function withoutFlags(args: unknown, written: unknown, flags: OperatorSettings['args']): v.Opt<string[]> {
  if (!Array.isArray(args) || !flags) return args as string[] | undefined;
  const given = v.each(v.concat<string>(flags), (flag) => v.find(flag, '^[^=]+'));
  const words = (written as unknown[]).map(String);
  return v.concat<string>(
    words.map((word, index) => {
      // A word that is no flag is the value of a flag without `=` before it.
      const [, name] =
        (word.startsWith('-') ? /^--?([^=]+)/.exec(word) : /^--?([^=]+)$/.exec(words[index - 1] ?? '')) ?? [];
      return v.when(name === undefined || v.not(v.includes(given, `--${name}`)), args[index] as string);
    }),
  );
}

function managerWith(
  manager: Fields,
  written: Fields,
  podProfile: unknown,
  { stack, options, settings }: Overlay,
): Fields {
  const { seccompProfile, ...security } = at(manager, 'securityContext');
  const repeatsPod = dig(seccompProfile, 'type') === 'RuntimeDefault' && podProfile === undefined;
  const env = v.override(manager.env as object[] | undefined, settings.env);
  return {
    ...manager,
    image: v.orElse(pinned(stack, options.value('image')), manager.image),
    command: withoutFlags(manager.command, written.command, settings.args),
    args: v.unlessEmpty(v.concat(withoutFlags(manager.args, written.args, settings.args), settings.args)),
    env: v.unlessEmpty(v.override(env, options.value('env'))),
    resources: v.unlessEmpty(resourcesOf(options, at(manager, 'resources'))),
    securityContext: v.merge(RESTRICTED_CONTAINER, security, repeatsPod ? undefined : { seccompProfile }),
  };
}

/** The stack's pull policy and pull secrets, on any pod. */
export function withPullSettings(
  pod: Fields,
  stack: Settings<StackOptions>,
  secrets: v.Opt<readonly object[]>,
): Fields {
  const withPolicy = (key: string): unknown =>
    v.unlessEmpty(
      mapsAt(pod, key).map((each) => ({
        ...each,
        imagePullPolicy: v.orElse(stack.value('imagePullPolicy'), each.imagePullPolicy),
      })),
    );
  return {
    ...pod,
    containers: withPolicy('containers'),
    initContainers: withPolicy('initContainers'),
    imagePullSecrets: v.unlessEmpty(v.override(pod.imagePullSecrets as object[] | undefined, secrets)),
  };
}

export function operatorDeployment(operator: ReleasedOperator, builtIn: Draft, overlay: Overlay): Draft {
  const found = operator.deployment;
  const { release, stack, options } = overlay;
  const theirs = localized(found, release, stack);
  const { strategy, replicas = 1, ...spec } = at(theirs, 'spec');
  const [pod, ours] = [at(theirs, 'spec', 'template', 'spec'), at(builtIn, 'spec', 'template')];

  const manager = managerOf(theirs);
  const containers = mapsAt(pod, 'containers').map((each) =>
    each === manager
      ? managerWith(each, managerOf(found), dig(pod, 'securityContext', 'seccompProfile'), overlay)
      : each,
  );
  const annotations = labelsAt(theirs, 'spec', 'template', 'metadata', 'annotations');
  const { [DEFAULT_CONTAINER]: _, ...besidesDefault } = annotations;
  const selector = selectorOf(found, release);
  const template = {
    metadata: {
      labels: podLabelsWith(at(ours, 'metadata', 'labels'), found, operator, release),
      annotations: v.unlessEmpty(
        v.merge(containers.length > 1 ? annotations : besidesDefault, at(ours, 'metadata', 'annotations')),
      ),
    },
    spec: {
      ...withPullSettings({ ...pod, containers }, stack, dig(ours, 'spec', 'imagePullSecrets') as object[] | undefined),
      ...placementWith(pod, ours.spec, options),
      securityContext: v.merge(RESTRICTED_POD, at(pod, 'securityContext')),
    },
  };
  return {
    ...theirs,
    metadata: {
      ...builtIn.metadata,
      name: found.metadata.name,
      labels: v.merge(at(builtIn, 'metadata', 'labels'), ownLabels(found.metadata.labels)),
      annotations: v.unlessEmpty(v.merge(theirs.metadata.annotations, at(builtIn, 'metadata', 'annotations'))),
    },
    spec: {
      ...spec,
      replicas: replicas === 1 ? dig(builtIn, 'spec', 'replicas') : v.orElse(options.value('replicas'), replicas),
      strategy: v.unlessEmpty(strategy),
      selector: { ...at(spec, 'selector'), matchLabels: v.unlessEmpty(selector) },
      template,
    },
  };
}

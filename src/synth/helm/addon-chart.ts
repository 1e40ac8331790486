/** The files of a chart that holds a part of an add-on. It has no values: `umbrella vendor` has rendered them in. */
import type { Manifest } from '../../core/manifest';
import type { PlanObject } from '../../core/plan';
import { sha256 } from '../../core/sha256';
import { annotate, hasText } from '../gitops/marks';
import type { OutputFile } from '../writer';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { action, call, constant, escaped, needsEscapes, verbatim } from './template/go';
import { freeName } from './user-objects';

export interface AddonChart {
  readonly name: string;
  readonly description: string;
  readonly version: string;
  readonly appVersion: string;
  /** Those that have `hook` are written as Helm's hooks. */
  readonly objects: readonly PlanObject[];
}

/**
 * A release holds its chart's templates beside what they render to, but not those of a subchart. With the objects
 * there, it takes less than half the room, which the CRDs of a gateway need.
 */
const SUBCHART = 'objects';
const CHECKSUM = 'cdk8s-umbrella/hook-checksum';

const NO_VALUES = `{{- if omit .Values "${SUBCHART}" "global" | or (omit (.Values.${SUBCHART} | default dict) "global") }}
{{- fail "This chart takes no values. Set them under addons in the stack, and run \`umbrella vendor\` and \`umbrella synth --format helm\` again." }}
{{- end }}
`;

function literal(manifest: Manifest): string {
  const text = hasText(manifest, needsEscapes)
    ? `${escaped(JSON.stringify(manifest, undefined, 2))}\n`
    : toYaml(manifest);
  // Helm trims each document, which would change a text at its end.
  return `${verbatim(text)}# end\n`;
}

/** As in every other format, a hook stays after it has run, and runs again only when it has changed or failed. */
function hookTemplate(manifest: Manifest, { events, annotations }: NonNullable<PlanObject['hook']>): string {
  const checksum = sha256(JSON.stringify(manifest)).slice(0, 20);
  const hook = annotate(manifest, {
    ...annotations,
    'helm.sh/hook': events.join(','),
    'helm.sh/hook-delete-policy': 'before-hook-creation',
    [CHECKSUM]: checksum,
  });
  const { apiVersion, kind, metadata } = manifest;
  const reasons = [
    '.Release.IsInstall',
    `ne (dig "metadata" "annotations" "${CHECKSUM}" "" $live) "${checksum}"`,
    ...(kind === 'Job' ? ['not (dig "status" "succeeded" 0 $live)'] : []),
  ];
  const lookup = call('lookup', ...[apiVersion, kind, metadata.namespace ?? '', metadata.name].map(constant));
  return [action(`$live := ${lookup}`), action(`if ${call('or', ...reasons)}`), literal(hook) + action('end'), ''].join(
    '\n',
  );
}

export function* addonChartFiles({ objects, ...about }: AddonChart): Generator<OutputFile> {
  const subchart = { name: SUBCHART, version: about.version };
  const metadata = { apiVersion: 'v2', ...about, type: 'application', dependencies: [subchart] };
  yield ['Chart.yaml', GENERATED_HEADER + toYaml(metadata)];
  yield ['templates/validate.yaml', NO_VALUES];
  yield [`charts/${SUBCHART}/Chart.yaml`, GENERATED_HEADER + toYaml({ apiVersion: 'v2', ...subchart })];
  const taken = new Set<string>();
  for (const { manifest, hook } of objects) {
    const file = freeName(`${manifest.kind}-${manifest.metadata.name}`, taken);
    yield [`charts/${SUBCHART}/templates/${file}.yaml`, hook ? hookTemplate(manifest, hook) : literal(manifest)];
  }
}

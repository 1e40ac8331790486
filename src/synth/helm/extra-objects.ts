/**
 * `extraObjects` is a value, so which chart makes an entry is decided at install time. Every chart gets the whole list,
 * and takes the entries that synthesis would have given it.
 */
import { OptionsError } from '../../core/finding';
import { DATA_KINDS, KEEP_ANNOTATION, KEEP_ANNOTATIONS, SYNC_OPTIONS } from '../../core/keep';
import { PHASE_BY_KIND } from '../../core/kinds';
import { displayName, type Manifest } from '../../core/manifest';
import { Phase, phaseName, PHASES } from '../../core/phase';
import { PHASE_ANNOTATION } from '../../core/phase-annotation';
import type { Plan, PlanObject } from '../../core/plan';
import type { Binding } from './bind';
import { preamble } from './guards';
import type { ExtraShare } from './model';
import { action, call, constant } from './template/go';
import type { Scope } from './template/scope';
import { EARLY_KINDS, PULL_SECRET_TYPE, userObjects } from './user-objects';

/** The Plan's objects that come from the stack's own `extraObjects`. */
export function extraObjectsIn({ objects, options, namespace }: Plan): PlanObject[] {
  const entries = options.extraObjects ?? [];
  const found = objects.filter(
    ({ component, manifest: { apiVersion, kind, metadata } }) =>
      component === undefined &&
      entries.some(
        (entry) =>
          entry.apiVersion === apiVersion &&
          entry.kind === kind &&
          entry.metadata.name === metadata.name &&
          (metadata.namespace === undefined || metadata.namespace === (entry.metadata.namespace ?? namespace)),
      ),
  );
  const isStacks = ({ kind, metadata }: Manifest): boolean => kind === 'Namespace' && metadata.name === namespace;
  const elsewhere = found.filter(
    ({ tenant, addon, manifest }) => tenant !== undefined || (addon && !isStacks(manifest)),
  );
  if (elsewhere.length === 0) return found;
  throw new OptionsError(
    elsewhere.map(({ manifest, location, tenant, addon }) => ({
      check: 'options',
      severity: 'error',
      location,
      object: displayName(manifest),
      field: 'extraObjects',
      message: addon
        ? `is needed by the add-on ${addon.name}, which is installed before the charts that take these values`
        : `belongs to the tenant ${tenant}, whose namespace does not exist until its own release is installed`,
      remedy: `Put it in a file that \`include\` names. It then goes into that ${addon ? 'add-on' : 'tenant'}'s chart.`,
    })),
  );
}

/** The stack's own entries get no file, but they count for the order of the releases. */
export function bindExtraObjects(objects: readonly PlanObject[], namespace: string): Binding {
  const listed = userObjects(objects, namespace).map((object) => ({ ...object, inValues: true }));
  return { objects: listed, rules: [], bound: [['extraObjects']], fixed: [], covered: [] };
}

const listOf = (items: readonly string[]): string => call('list', ...items.map(constant));

/** Statements that set `$here`. */
function placing(share: ExtraShare): string[] {
  if ('early' in share) {
    const pulls = `and (eq .kind "Secret") (hasPrefix ${constant(PULL_SECRET_TYPE)} (toString .type))`;
    const early = call('or', call('has', '.kind', listOf(EARLY_KINDS)), pulls);
    return [`$here := ${share.early ? early : call('not', early)}`];
  }
  const byKind = [...PHASE_BY_KIND].flatMap(([key, phase]) => [key, phaseName(phase)]);
  return [
    `$phase := index (${call('dict', ...byKind.map(constant))}) $kind | default ${constant(phaseName(Phase.POLICIES))}`,
    `$phase = index $annotations ${constant(PHASE_ANNOTATION)} | default $phase | trim | lower | replace "_" "-"`,
    `if not (has $phase (${listOf(PHASES.map(phaseName))}))`,
    `fail (printf "extraObjects: %s %s names the phase %q. Use one of: ${PHASES.map(phaseName).join(', ')}." .kind .metadata.name $phase)`,
    'end',
    `$here := has $phase (${listOf(share.phases.map(phaseName))})`,
  ];
}

/** What `keepByDefault` does at synthesis. */
const KEEPING = [
  `$keep := index $annotations ${constant(KEEP_ANNOTATION)} | default (has $kind (${listOf(DATA_KINDS)}) | toString)`,
  'if not (has $keep (list "true" "false"))',
  `fail (printf "extraObjects: the annotation ${KEEP_ANNOTATION} of %s %s is neither true nor false." .kind .metadata.name)`,
  'else if eq $keep "true"',
  `$sync := index $annotations ${constant(SYNC_OPTIONS)} | default "" | nospace | splitList "," | compact`,
  `range ${listOf((KEEP_ANNOTATIONS[SYNC_OPTIONS] as string).split(','))}`,
  'if not (contains (printf ",%s=" (splitList "=" . | first)) (printf ",%s" (join "," $sync)))',
  '$sync = append $sync .',
  'end',
  'end',
  `$markers := ${call('dict', ...Object.entries(KEEP_ANNOTATIONS).flat().map(constant))}`,
  `$_ := set .metadata "annotations" (merge (dict ${constant(SYNC_OPTIONS)} (join "," $sync)) $annotations $markers)`,
  'end',
];

export function extraObjectsTemplate(scope: Scope, share: ExtraShare): string {
  const statements = [
    'range .Values.extraObjects',
    '$kind := printf "%s/%s" (regexReplaceAll "/?[^/]*$" .apiVersion "") .kind',
    '$annotations := .metadata.annotations | default dict',
    ...placing(share),
    'if and $here (not (and (eq $kind "/Namespace") (eq .metadata.name $.Release.Namespace)))',
    ...KEEPING,
  ];
  return `${[
    '{{- /* The entries of extraObjects that belong in this chart. Those that hold data are marked to be kept. */}}',
    preamble(scope.helpers.chart),
    ...statements.map(action),
    '---',
    `{{ ${scope.library('escapedYaml', '.')} }}`,
    action('end'),
    action('end'),
  ].join('\n')}\n`;
}

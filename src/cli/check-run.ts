/** Runs the checks on each set of objects, and makes one report of them. */
import { basename, dirname } from 'node:path';
import { type CheckRun, runChecks } from '../checks';
import type { Surroundings } from '../checks/inventory';
import { CRD } from '../checks/lib/kinds';
import { placeholderAt } from '../checks/lib/placeholders';
import { duplicateObject } from '../checks/rules/duplicate-object';
import { invalidMetadata } from '../checks/rules/invalid-metadata';
import { invalidSelector } from '../checks/rules/invalid-selector';
import { resourceBeforeCrd } from '../checks/rules/resource-before-crd';
import { resourceBeforeNamespace } from '../checks/rules/resource-before-namespace';
import { schemaViolation } from '../checks/rules/schema-violation';
import { selectorMatchesNone } from '../checks/rules/selector-matches-none';
import { selectorOverlap } from '../checks/rules/selector-overlap';
import type { Finding } from '../core/finding';
import { isKind } from '../core/manifest';
import type { CheckFiles } from './check-input';
import type { CheckSets, ObjectSet } from './check-sets';
import { RENDER } from './check-templates';

/** Kustomize sorts what it builds. */
const ORDER = new Set([resourceBeforeCrd.id, resourceBeforeNamespace.id]);
/** Kustomize may change names and labels. */
const NAMES_AND_LABELS = new Set([duplicateObject.id, selectorOverlap.id, selectorMatchesNone.id]);
/** These judge the form of a value, which a placeholder does not have yet. */
const ON_VALUES = new Set([schemaViolation.id, invalidMetadata.id, invalidSelector.id]);
const MOST_NAMED = 3;

function renderCommand(placeholder: string, file: string, root: string | undefined): string {
  if (placeholder.startsWith('$')) return root === undefined ? RENDER.variables(file) : RENDER.builtWithVariables(root);
  return /^<[\w-]+>$/.test(placeholder) ? RENDER.byHand(file, placeholder) : RENDER.other(file);
}

function reviewOf({ root, unbuilt }: ObjectSet, files: CheckFiles): Surroundings['review'] {
  return (subject, check, problem) => {
    const { file = '' } = subject.location;
    // What the user pipes in or names is meant to be applied as it is.
    if (root === undefined && files.named.has(file)) return problem;
    if (root !== undefined && ORDER.has(check)) return undefined;
    if (unbuilt && (problem.incomplete || NAMES_AND_LABELS.has(check))) return undefined;
    const placeholder = ON_VALUES.has(check) && placeholderAt(subject, problem);
    if (placeholder) return void files.templates.add(renderCommand(placeholder, file, root));
    if (root !== undefined) return problem;

    const softened = (condition: string) =>
      ({ ...problem, severity: 'warning', message: `${problem.message}, ${condition}` }) as const;
    // Beside what an owner applies with Kustomize lie samples and alternatives.
    if (check === duplicateObject.id && files.kustomizations.size > 0) return softened('if both are applied');
    return problem.incomplete && basename(dirname(file)) === 'patches' ? softened('unless this is a patch') : problem;
  };
}

/** Overlays repeat the faults of their base. Each is listed once, with the roots that have it. */
function merged<T extends Finding>(lists: readonly (readonly [string | undefined, readonly T[]])[]): T[] {
  if (lists.every(([root]) => root === undefined)) return lists.flatMap(([, findings]) => findings);
  const all = new Map<string, { finding: T; roots: Set<string> }>();
  for (const [root, findings] of lists) {
    for (const finding of findings) {
      const key = JSON.stringify(finding);
      const entry = all.get(key) ?? { finding, roots: new Set() };
      all.set(key, entry);
      if (root !== undefined) entry.roots.add(root);
    }
  }
  return [...all.values()].map(({ finding, roots }) => {
    if (roots.size === 0) return finding;
    const more = roots.size > MOST_NAMED ? ` and ${roots.size - MOST_NAMED} more` : '';
    const names = [...roots].slice(0, MOST_NAMED).join(', ') + more;
    return { ...finding, message: `${finding.message} (Kustomize root: ${names})` };
  });
}

/** Checks each set by itself. A CRD in any of them lends its schema to all. */
export function checkSets({ sets, files }: CheckSets, given: Surroundings): CheckRun {
  const defined = sets.length > 1 ? sets.flatMap(({ objects }) => objects.map(({ manifest }) => manifest)) : [];
  const crds = [...(given.crds ?? []), ...defined.filter((manifest) => isKind(manifest, CRD))];
  const runs = sets.map((set, index) => {
    const bundleFiles = index === sets.length - 1 ? files.bundleFiles : [];
    return [set.root, runChecks(set.objects, { ...given, crds, bundleFiles, review: reviewOf(set, files) })] as const;
  });
  return {
    findings: merged(runs.map(([root, { findings }]) => [root, findings])),
    exempted: merged(runs.map(([root, { exempted }]) => [root, exempted])),
    checks: runs[0]?.[1].checks ?? [],
  };
}

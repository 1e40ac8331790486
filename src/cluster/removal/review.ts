import { questionText, removalWarnings, reviewRemoval, type StackChange, TRAFFIC_KINDS } from '../../checks/removal';
import { targetOf } from '../../checks/upgrade/crossing';
import { type Finding, formatFinding } from '../../core/finding';
import { identityOf, type Manifest } from '../../core/manifest';
import { refused } from '../client/transport';
import { is, type Live } from '../objects';
import { crossingIn, upgradeHazards } from '../preflight/line-change';
import { changes, type Survey } from '../rollout/survey';
import type { Session } from '../session';
import { interruptions } from '../stand-in/interruptions';
import { type Entry, keyOf, refOf } from '../state/inventory';
import type { Held } from './delete';

/** What the user has to hear before an apply. */
export interface Review {
  /** Reasons to doubt that the prune is meant, the hazards of an upgrade, and servers that would stop. Each needs a yes. */
  readonly questions: readonly { readonly id: string }[];
  /** What the questions ask about besides the prune: lines of Kuadrant, and options whose change stops a server. */
  readonly risks: readonly string[];
  /** The questions for a person, with what would go. Empty when there are none. */
  readonly prompt: string;
  /** What the apply costs the traffic, meant or not. */
  readonly warnings: readonly Finding[];
}

export async function review(session: Session, survey: Survey, pruned: readonly Held[]): Promise<Review> {
  const warnings = await trafficWarnings(session, survey, pruned);
  const change = pruned.length > 0 ? changeOf(session, survey, pruned) : undefined;
  const doubts = change ? reviewRemoval(change) : [];
  // Preflight has described these, and a warning that is read afterwards comes too late.
  const lines = [...new Set((await upgradeHazards(session, survey)).map(({ into }) => into))];
  const stops = await interruptions(session, survey);
  const prompts = [
    ...(change && doubts.length > 0 ? [questionText(change, doubts)] : []),
    ...lines.map((line) => `Upgrade to Kuadrant ${line} now, with the risk that the line-change warning describes?`),
    ...stops.map(({ text }) => text),
  ];
  const questions = [...doubts, ...lines.map((id) => ({ id })), ...stops];
  const risks = [...lines, ...stops.map(({ option }) => option)];
  return { questions, risks, prompt: prompts.join('\n'), warnings };
}

function changeOf({ plan }: Session, { inventory, items }: Survey, pruned: readonly Held[]): StackChange {
  const objectOf = (entry: Entry, manifest = refOf(entry)) => ({
    manifest,
    component: entry.component,
    tenant: entry.tenant,
    ofAddon: entry.addon !== undefined && entry.addon.name === entry.component,
  });
  return {
    before: inventory.entries.filter(({ kept }) => !kept).map((entry) => objectOf(entry)),
    after: items.map(({ manifest, component, source }) => ({
      manifest,
      component: component?.name,
      tenant: source.tenant,
      ofAddon: component?.addon !== undefined,
    })),
    removed: pruned.map(({ entry, live }) => objectOf(entry, live)),
    emptyInputs: plan.emptyInputs,
  };
}

/** Routes and policies of other stacks and tools count too, so it reads those of the whole cluster. */
async function trafficWarnings(session: Session, survey: Survey, pruned: readonly Held[]): Promise<Finding[]> {
  const items = survey.items.filter(({ manifest }) => is(manifest, ...TRAFFIC_KINDS));
  const going = pruned.filter(({ live }) => is(live, ...TRAFFIC_KINDS));
  if (going.length === 0 && !items.some((item) => item.live && changes(item))) return [];

  const hidden: string[] = [];
  const listed = await Promise.all(
    TRAFFIC_KINDS.map(({ group, kind }) =>
      // A kind that has no v1 is listed at the version that the cluster serves.
      session.cluster.list({ apiVersion: `${group}/v1`, kind }).catch((error: unknown): Live[] => {
        if (!refused(error, 403)) throw error;
        hidden.push(kind);
        return [];
      }),
    ),
  );
  const known = [
    ...listed.flat().filter(({ metadata }) => !metadata.deletionTimestamp),
    ...[...items, ...going].flatMap(({ live }) => live ?? []),
  ];
  const before = new Map<string, Manifest>(known.map((live) => [identityOf(live), live]));
  const after = new Map(before);
  for (const { entry } of going) after.delete(keyOf(entry));
  for (const item of items.filter(changes)) after.set(item.key, item.manifest);

  const earlier = crossingIn(session, survey)?.from;
  const warnings = removalWarnings([...before.values()], [...after.values()], targetOf(session.plan), earlier);
  if (hidden.length === 0 || going.length === 0) return warnings;
  const blind: Finding = {
    check: 'permission',
    severity: 'warning',
    location: {},
    message: `you may not list ${hidden.sort().join(', ')} cluster-wide, so what this prune does to routes outside the stack is not known`,
    remedy: 'Check those routes yourself, or have that permission granted.',
  };
  return [...warnings, blind];
}

/** Shows each warning and asks each question once, however often the work is planned again. */
export function reviewer(session: Session): (review: Review) => Promise<void> {
  const [shown, agreed] = [new Set<string>(), new Set<string>()];
  return async ({ questions, prompt, warnings }) => {
    for (const text of warnings.map(formatFinding)) {
      if (!shown.has(text)) session.progress.done(text);
      shown.add(text);
    }
    if (questions.some(({ id }) => !agreed.has(id))) await session.confirm(prompt);
    for (const { id } of questions) agreed.add(id);
  };
}

/** Shows what an apply would say and ask, for the commands that only read. */
export function showReview({ progress }: Session, { prompt, warnings }: Review): void {
  for (const warning of warnings) progress.done(formatFinding(warning));
  if (prompt) progress.done(`An apply would ask first. ${prompt}`);
}

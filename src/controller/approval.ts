/** Where `apply` would ask, the controller waits for an approval. An id names one change to one cluster, and no other. */
import { createHash } from 'node:crypto';
import type { Pending } from '../cluster/apply';
import { approvalId } from '../cluster/approval-id';
import { annotation, DEPLOYMENT, is } from '../cluster/objects';
import { type Addition, describeAddition } from '../cluster/ownership/additions';
import { changes } from '../cluster/rollout/survey';
import { some } from '../core/count';
import { dig, displayName } from '../core/manifest';
import { type Approved, type Question, shown } from './status';

function question(kind: string, facts: unknown, text: string): Question {
  const id = approvalId(kind, facts);
  return { id, message: `${shown(text, 3500)}\nTo go on, add ${id} to spec.controller.approve.` };
}

/**
 * The question that stands in the way of this work, if there is one.
 *
 * @param adopting whether the resource does not hold the stack yet. A spec that was written for a running stack may
 * simply lack a part of it, so then any deletion is a question.
 */
export function questionAbout(work: Pending, version: string, adopting: boolean): Question | undefined {
  const { review, pruned, survey } = work;
  const doomed = pruned.map(({ live }) => live);
  const lacking = adopting && doomed.length > 0;
  if (review.questions.length === 0 && !lacking) return undefined;
  // Uids and revisions never come back, so an approval that is left in the spec does not cover the same change again.
  const rolled = survey.items.flatMap((item) =>
    changes(item) && item.live && is(item.live, DEPLOYMENT)
      ? `${item.live.metadata.uid} ${annotation(item.live, 'deployment.kubernetes.io/revision')}`
      : [],
  );
  const facts = [review.questions.map(({ id }) => id), version, doomed.map(({ metadata }) => metadata.uid), rolled];
  const adoption = `The stack in the cluster has objects that the spec lacks, and adopting it deletes them: ${some(doomed.map(displayName), 20)}.`;
  return question('change', facts, [lacking && adoption, review.prompt].filter(Boolean).join('\n'));
}

/**
 * What an approval of this work agrees to: the deletion of these very objects, each risky upgrade, and each server
 * that stops. The id cannot serve for that, since it changes with every write. The digests are short, so that thousands
 * fit in the status.
 */
export function partsOf({ pruned, review }: Pending): string[] {
  return [...pruned.map(({ live }) => live.metadata.uid), ...review.risks].map((part) =>
    createHash('sha256').update(part).digest('base64url').slice(0, 8),
  );
}

/** Whether the work is only what is left of an approved change. */
export function isRestOf({ covers = '' }: Approved, work: Pending): boolean {
  const agreed = new Set(covers.split(' '));
  return partsOf(work).every((part) => agreed.has(part));
}

/** Whether to remove what someone has added to an object. The rest of the stack does not wait for the answer. */
export function questionAboutAddition(addition: Addition): Question {
  const { item, paths, writers } = addition;
  const written = item.live?.metadata.managedFields?.filter(
    ({ manager, subresource }) => writers.includes(manager) && !subresource,
  );
  const facts = [
    item.live?.metadata.uid,
    paths.map((path) => [path, dig(item.live, ...path)]),
    written?.map(({ time }) => time),
  ];
  return question('addition', facts, `This removes from ${displayName(item.manifest)}: ${describeAddition(addition)}.`);
}

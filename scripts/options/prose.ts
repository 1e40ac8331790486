import type { Schema } from '../../src/apis/schema';

/** Where an option stands in its life, as a sentence. A stable option has none. */
export function lifecycleText({ 'x-lifecycle': lifecycle }: Schema): string | undefined {
  const { addedIn, beta, replacedBy, removedIn } = lifecycle ?? {};
  if (addedIn && !beta && !replacedBy && !removedIn) return `Needs Kuadrant ${addedIn} or later.`;
  if (!replacedBy && !removedIn) return beta ? 'Beta: off by default, and may still change.' : undefined;
  const state = removedIn ? `Deprecated, and refused from Kuadrant ${removedIn} on` : 'Deprecated';
  return replacedBy ? `${state}: use ${replacedBy}.` : `${state}.`;
}

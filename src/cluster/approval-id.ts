import { sha256 } from '../core/sha256';

/** What a user writes in a resource to approve one change, such as `change-3f9c01d27be4`. Other facts give another id. */
export function approvalId(kind: string, facts: unknown): string {
  return `${kind}-${sha256(JSON.stringify(facts)).slice(0, 12)}`;
}

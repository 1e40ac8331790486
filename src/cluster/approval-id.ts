import { createHash } from 'node:crypto';

/** What a user writes in a resource to approve one change, such as `change-3f9c01d27be4`. Other facts give another id. */
export function approvalId(kind: string, facts: unknown): string {
  return `${kind}-${createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 12)}`;
}

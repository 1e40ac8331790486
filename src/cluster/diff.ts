import { createTwoFilesPatch } from 'diff';
import { displayName, type Manifest } from '../core/manifest';
import { toYaml } from '../synth/yaml/emit';
import type { Pending } from './apply';
import { inParallel } from './collections';
import { tryOut } from './rollout/desired';
import { asWritten, is, mapAt, SECRET } from './objects';
import { type Addition, describeAddition, reverted } from './ownership/additions';
import { isHandedOver } from './removal/handover';
import type { Session } from './session';
import { changes, type Item } from './rollout/survey';
import { refused } from './client/transport';

type Pair = readonly [before: Manifest | undefined, after: Manifest | undefined];

/** Replaces the values of a Secret by marks that show only whether each has changed. */
export function masked(pair: Pair): Pair {
  if (!pair.some((object) => object && is(object, SECRET))) return pair;
  const [before = {}, after = {}] = pair.map((secret) => ({
    ...mapAt(secret, 'data'),
    ...Object.fromEntries(
      Object.entries(mapAt(secret, 'stringData')).map(([key, text]) => [
        key,
        Buffer.from(String(text)).toString('base64'),
      ]),
    ),
  }));
  const mask = (
    secret: Manifest | undefined,
    own: Record<string, string>,
    other: Record<string, string>,
    side: string,
  ) => {
    if (!secret) return undefined;
    const { stringData: _stringData, ...rest } = secret;
    const marks = Object.keys(own).map((key) => [
      key,
      Object.hasOwn(other, key) && other[key] !== own[key] ? `*** (${side})` : '***',
    ]);
    return { ...rest, data: Object.fromEntries(marks) };
  };
  return [mask(pair[0], before, after, 'before'), mask(pair[1], after, before, 'after')];
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, item]) => [key, sorted(item)]),
  );
}

function render(object: Manifest, pair: Pair, note = ''): string {
  const [before = '', after = ''] = masked(pair).map((side) => side && toYaml(sorted(asWritten(side))));
  const name = displayName(object);
  if (before === after) return `# ${name}: ${note || 'is recorded in the inventory, and otherwise stays as it is'}\n`;
  const header = `${note && `# ${name}: ${note}\n`}--- ${pair[0] ? `${name} (live)` : '/dev/null'}\n+++ ${pair[1] ? `${name} (stack)` : '/dev/null'}\n`;
  // Two CRDs can differ in thousands of lines, and the cost of a minimal diff grows with their square.
  const patch =
    before && after
      ? createTwoFilesPatch('', '', before, after, '', '', { context: 3, maxEditLength: 2000 })
      : undefined;
  if (patch) return header + patch.slice(patch.indexOf('\n@@') + 1);
  const [removed = [], added = []] = [before, after].map((text) => text.split('\n').slice(0, -1));
  const range = (lines: string[]) => `${Math.min(lines.length, 1)},${lines.length}`;
  const lines = [...removed.map((line) => `-${line}\n`), ...added.map((line) => `+${line}\n`)];
  return `${header}@@ -${range(removed)} +${range(added)} @@\n${lines.join('')}`;
}

async function diffOf({ cluster }: Session, item: Item, addition: Addition | undefined): Promise<string> {
  const { manifest, live } = item;
  const note = addition && `has ${describeAddition(addition)}, which apply removes only if you agree`;
  if (item.noDryRun && changes(item))
    return render(manifest, [live, manifest], `shown as written, since ${item.noDryRun}`);
  try {
    const applied = live && !changes(item) ? live : await tryOut(cluster, manifest, live);
    return render(manifest, [live, addition ? reverted(applied, addition) : applied], note);
  } catch (error) {
    if (!refused(error, 400, 403, 404, 422)) throw error;
    // Its namespace or its CRD is still to come.
    if (error.status === 404) return render(manifest, [live, manifest]);
    const reason = is(manifest, SECRET) ? `status ${error.status}` : error.reason.replaceAll('\n', ' ');
    return render(manifest, [live, manifest], `shown as written, since the dry run was refused: ${reason}`);
  }
}

/** How the cluster differs from the stack, as one unified diff for each object. It only reads. */
export async function diff(
  session: Session,
  { survey, pruned, kept, takenOver, restarts, additions }: Pending,
): Promise<string[]> {
  const added = new Map(additions.map((each) => [each.item, each]));
  const differing = survey.items.filter((item) => changes(item) || added.has(item));
  const handed = kept.filter((held) => takenOver.includes(held) || (!held.entry.kept && isHandedOver(session, held)));
  return [
    ...(await inParallel(differing, session.cluster.concurrency, (item) => diffOf(session, item, added.get(item)))),
    ...restarts.map(({ deployment, reason }) => `# ${displayName(deployment)}: is restarted, since it ${reason}\n`),
    ...handed.map(({ live }) => `# ${displayName(live)}: stays, and is handed over to the operator that deploys it\n`),
    ...pruned.map(({ live }) => render(live, [live, undefined])),
  ];
}

/** `explain` and the checks on many routes of one Gateway, each with policies of its own. */
import { deepStrictEqual, strictEqual } from 'node:assert';
import { join } from 'node:path';
import type { Finding } from '../../src/core/finding';
import { appName, writeRoutes } from '../manifests';
import { interleave, printedIn, type Result } from '../measure';
import { type Part, type Setup, umbrella } from '../part';
import { ratio, under } from '../targets';

const [FEW, MANY] = [2500, 10_000];

/** Each of a route's two rules has the route's own rules and the Gateway's limit. */
function confirmExplained(text: string, count: number): void {
  const blocks = text.trimEnd().split('\n\n');
  strictEqual(blocks.pop(), `${count * 2} route rules on listeners: 0 open, 0 partly open.`);
  const inForce = blocks.map((block) =>
    block.match(/(?<=^ {2}(authentication|authorization|limit) +)[\w-]+/gm)?.join(),
  );
  const expected = Array.from({ length: count }, (_, index) => `sso,${appName(index)},ceiling,per-user`);
  deepStrictEqual(inForce.sort(), [...expected, ...expected].sort());
}

/** Only Gateway API's two CRDs are missed. */
function confirmChecked(text: string, count: number): void {
  const { summary, findings } = JSON.parse(text) as { summary: { objects: number }; findings: Finding[] };
  strictEqual(summary.objects, count * 3 + 3);
  deepStrictEqual(
    findings.map(({ check }) => check),
    ['unknown-kind', 'unknown-kind'],
  );
}

function measure(count: number, { folder, runs = 3 }: Setup): Result[] {
  const input = join(folder, `routes-${count}`);
  writeRoutes(input, count);
  const sides = [
    { name: 'umbrella explain', command: () => umbrella('explain', input) },
    { name: 'umbrella check', command: () => umbrella('check', input, '--output', 'json') },
  ];
  return interleave(sides, runs, folder, ([explained = '', checked = '']) => {
    confirmExplained(printedIn(explained), count);
    confirmChecked(printedIn(checked), count);
  });
}

export const routes: Part = (setup) => {
  const [few, many] = [measure(FEW, setup), measure(MANY, setup)];
  return {
    outcomes: [
      { work: '2,500 routes with 5,000 policies', results: few },
      { work: '10,000 routes with 20,000 policies', results: many },
    ],
    targets: ['explain', 'check'].flatMap((command, side) => [
      under(`\`${command}\` on 10,000 routes: CPU time`, 5, 's', many[side]?.cpu),
      ratio(
        `\`${command}\` on 10,000 routes: CPU time over that of 2,500`,
        'at most',
        4.4,
        many[side],
        few[side],
        'cpu',
      ),
    ]),
  };
};

/** The largest stack that is accepted, of tenants that no stencil serves. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toYaml } from '../../src/synth/yaml/emit';
import { interleave, runOnce } from '../measure';
import { type Part, saved, synth } from '../part';
import { entries, OWN_SETTINGS, stackOf } from '../peers';
import { under } from '../targets';

const COUNT = 20_000;

/** Tenants with settings of their own, and with replicas, a variable and a memory limit that make each unlike the rest. */
export const unlike = (count: number): object[] =>
  entries(count, OWN_SETTINGS).map((entry, index) => ({
    ...entry,
    replicas: 1 + (index % 3),
    env: [{ name: 'SITE', value: `site-${index}` }],
    resources: { limits: { memory: `${1000 + index}Mi` } },
  }));

export const allDifferent: Part = ({ folder, runs = 1 }) => {
  const tenants = unlike(COUNT);
  const results = interleave(
    [synth(saved(folder, 'stack.yaml', toYaml(stackOf(tenants))))],
    runs,
    folder,
    ([out = '']) => {
      const files = readdirSync(out).filter((name) => name.startsWith('71-tenant-'));
      if (files.length !== COUNT) throw new Error(`umbrella wrote ${files.length} files for ${COUNT} tenants.`);
      // Alone in a stack, a tenant shares nothing with another.
      for (const index of [1, COUNT / 2, COUNT - 1]) {
        const [alone, file] = [join(folder, 'alone'), `71-tenant-tenant-${index}.yaml`];
        runOnce(synth(saved(folder, 'one.yaml', toYaml(stackOf(tenants.slice(index, index + 1))))), alone);
        if (readFileSync(join(alone, file), 'utf8') !== readFileSync(join(out, file), 'utf8')) {
          throw new Error(`${file} differs from that of the same tenant alone.`);
        }
      }
    },
  );
  const work = '20,000 tenants that all differ';
  return { outcomes: [{ work, results }], targets: [under(`${work}: peak memory`, 1536, 'MiB', results[0]?.memory)] };
};

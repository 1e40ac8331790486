import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeVolume } from '../../live/support/volumes';
import { scratch } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { eventually } from '../../support/processes';
import { find } from '../../support/stack';
import { containerOf, podOf, tenant } from './support';

const secrets = [
  { name: 'listed', keys: ['one'] },
  { name: 'a.b', repository: 'team', type: 'keys' },
  { name: 'later' },
];
const objects = tenant({ secrets, certificates: { restartOnRenewal: false } });

test('a Secret with no keys is mounted whole, and its people may supply it', () => {
  expect(podOf(objects).volumes.slice(-2)).toEqual([
    { name: 'all-a--b', secret: { secretName: 'a.b', optional: true } },
    { name: 'all-later', secret: { secretName: 'later', optional: true } },
  ]);
  expect(find(objects, 'Role').rules.at(-1).resourceNames).toEqual(['listed', 'a.b', 'later']);
  expect(JSON.stringify(podOf(objects))).not.toMatch(/\$[($]/);
});

describeWith(['sh', 'ln', 'sleep'], "the container's script", () => {
  test('keeps the store in step with the Secrets, and ends with the program', async () => {
    const root = scratch();
    const moved = (text: string) => text.replaceAll(/\/etc\/|\/opt\//g, (folder) => root + folder);
    const { command, volumeMounts } = containerOf(objects);
    const supply = (data: Record<string, object>) => {
      const world = Object.entries(data).map(([name, stringData]) => ({
        kind: 'Secret',
        metadata: { name },
        stringData,
      }));
      for (const { name, mountPath } of volumeMounts.filter(({ mountPath }: any) => mountPath.includes('brokered'))) {
        writeVolume(
          moved(mountPath),
          podOf(objects).volumes.find((volume: any) => volume.name === name),
          world,
        );
      }
    };
    const store = moved('/opt/confidential-containers/storage/repository');
    const served = () =>
      Object.fromEntries(
        readdirSync(store)
          .filter((file) => existsSync(join(store, file)))
          .map((file) => [file.replaceAll('\\x2F', '/'), readFileSync(join(store, file), 'utf8')]),
      );

    supply({ listed: { one: '1', unlisted: 'no' }, 'a.b': { '-x': '2', 'y.pem': '3' } });
    // It stands in for the key broker, and runs until its input ends.
    const program = spawn('sh', ['-c', moved(command[2]), 'cat']);
    const closed = once(program, 'close');
    try {
      program.stdin.write('started');
      await once(program.stdout, 'data');
      expect(served()).toEqual({ 'default/listed/one': '1', 'team/keys/-x': '2', 'team/keys/y.pem': '3' });

      supply({ listed: { one: '4' }, 'a.b': { 'y.pem': '5' }, later: { z: '6' } });
      await eventually('the new key', () => 'default/later/z' in served());
      expect(served()).toEqual({ 'default/listed/one': '4', 'team/keys/y.pem': '5', 'default/later/z': '6' });
    } finally {
      program.stdin.end();
      // The loop holds the standard error open, so this waits for it too.
      await closed;
    }
  });
});

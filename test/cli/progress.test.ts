import type { Io } from '../../src/cli/io';
import { Progress } from '../../src/cli/progress';
import { run } from '../../src/cli/run';
import { scratch } from '../support/cli';

function printed(isTTY: boolean, millisecondsEach: number): string {
  let text = '';
  const progress = new Progress({
    env: {},
    stderr: { isTTY, write: (chunk: string) => (text += chunk) },
  } as unknown as Io);
  for (const item of progress.count([1, 2, 3], (count) => `file ${count}`))
    jest.advanceTimersByTime(item * millisecondsEach);
  progress.clear();
  return text;
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('progress shows only in a long run on a terminal, and clears its line', () => {
  expect(printed(true, 1000)).toBe('\r\x1b[Kfile 2\r\x1b[Kfile 3\r\x1b[K');
  expect(printed(true, 10)).toBe('');
  expect(printed(false, 1000)).toBe('');
});

test('a long synthesis shows each of its steps, from building the tree on', async () => {
  jest.useRealTimers();
  let now = Date.now();
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => (now += 1000));
  let text = '';
  const cwd = scratch({ 'umbrella.yaml': 'trustee: { tenants: [{ name: a }, { name: b }] }' });
  const stderr = { isTTY: true, write: (chunk: string) => (text += chunk) };
  expect(await run(['synth'], { cwd, env: {}, stdin: {}, stderr } as unknown as Io)).toBe(0);
  clock.mockRestore();

  const lines = text.split('\r\x1b[K').filter((line) => line !== '');
  expect(lines).toContain('Building the stack: 6 components');
  const steps = new Set(lines.map((line) => line.split(' ')[0]));
  expect([...steps]).toEqual(['Building', 'Collecting', 'Running', 'Rendering', 'dist:']);
});

import type { Io } from '../../src/cli/io';
import { Progress } from '../../src/cli/progress';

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

import { createInterface, type Interface } from 'node:readline';
import { UmbrellaError } from '../core/finding';
import type { Io } from './io';

/**
 * Asks yes-or-no questions, and throws unless the answer is yes. One reader serves them all: a second would miss what
 * the first had read ahead, even the end of the input.
 *
 * @param patience how long an answer is awaited off a terminal, in milliseconds.
 */
export function questioner(
  io: Pick<Io, 'stdin' | 'stderr'>,
  patience: number,
): { ask(question: string): Promise<void>; close(): void } {
  let lines: Interface | undefined;
  let answers: AsyncIterator<string, undefined> | undefined;
  return {
    close: () => lines?.close(),
    async ask(question) {
      lines ??= createInterface({ input: io.stdin, terminal: false });
      answers ??= lines[Symbol.asyncIterator]();
      io.stderr.write(`${question}${question.endsWith('?') ? '' : '\nGo on?'} [y/N] `);
      // A pipeline may leave standard input open, with nobody behind it.
      const timer = io.stdin.isTTY ? undefined : setTimeout(() => lines?.close(), patience);
      const { value: answer } = await answers.next().finally(() => clearTimeout(timer));
      if (answer === undefined || !io.stdin.isTTY) io.stderr.write('\n');
      if (answer === undefined)
        throw new UmbrellaError('There was no answer, so nothing was changed.\n  Add --yes to agree in advance.');
      if (!/^y(es)?$/i.test(answer.trim())) throw new UmbrellaError('Cancelled. Nothing was changed.', 1);
    },
  };
}

import { PassThrough } from 'node:stream';
import { questioner } from '../../src/cli/questions';

function asking(input: string, { ended = true } = {}) {
  const stdin = new PassThrough();
  stdin[ended ? 'end' : 'write'](input);
  return questioner({ stdin, stderr: new PassThrough() }, 50);
}

test('answers that arrive together serve one question each', async () => {
  const { ask } = asking('y\r\n YES \nno\n');
  await ask('First?');
  await ask('Second?');
  await expect(ask('Third?')).rejects.toThrow('Cancelled');
});

test('a question after the end of the input has no answer', async () => {
  const { ask } = asking('y\n');
  await ask('First?');
  await expect(ask('Second?')).rejects.toThrow(/no answer[^]*--yes/);
});

test('an input that stays open and silent is no answer', async () => {
  await expect(asking('', { ended: false }).ask('Go on?')).rejects.toThrow(/no answer[^]*--yes/);
});

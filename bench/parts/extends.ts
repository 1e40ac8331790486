/** Stack files whose `extends` reaches one parent by many ways. */
import { interleave, type Side } from '../measure';
import { confirmSame, documentsIn } from '../outputs';
import { type Part, saved, synth } from '../part';
import { ratio } from '../targets';

const PARENT = 'namespace: inherited\n';

/** Each step extends two files, and both of those extend the step below. So the ways to the parent double each time. */
function ladder(folder: string, steps: number): Side {
  let below = saved(folder, 'parent.yaml', PARENT);
  for (let step = 1; step <= steps; step++) {
    const sides = ['left', 'right'].map((side) => saved(folder, `${side}-${step}.yaml`, `extends: ${below}\n`));
    below = saved(folder, `step-${step}.yaml`, `extends:\n${sides.map((side) => `  - ${side}\n`).join('')}`);
  }
  return { ...synth(below), name: `${3 * steps + 1} files, 2^${steps} ways` };
}

export const manyWays: Part = ({ folder, runs = 7 }) => {
  const flat = { ...synth(saved(folder, 'flat.yaml', PARENT)), name: '1 file' };
  const sides = [flat, ladder(folder, 50), ladder(folder, 500)];
  const results = interleave(sides, runs, folder, (outputs) => {
    const [expected = [], ...others] = outputs.map(documentsIn);
    for (const documents of others) confirmSame(expected, documents, 'The extended stack');
  });
  return {
    outcomes: [{ work: 'The default stack through `extends`', results }],
    targets: [ratio('`extends` with ten times the files: time', 'at most', 10, results[2], results[1])],
  };
};

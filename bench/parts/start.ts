/** Small runs, whose time is mostly the command's start. */
import { join } from 'node:path';
import { interleave } from '../measure';
import { confirmSameInstallation, documentsIn } from '../outputs';
import { HELM, type Part, saved, synth, UMBRELLA, umbrella } from '../part';
import { upstreamChart } from '../peers';
import { ratio } from '../targets';

export const help: Part = ({ folder, runs = 41 }) => {
  const sides = [
    { name: UMBRELLA, command: () => umbrella('--help') },
    { name: 'bare Node', command: () => [process.execPath, saved(folder, 'empty.cjs', '')] },
  ];
  const results = interleave(sides, runs, folder);
  return {
    outcomes: [{ work: '`umbrella --help`', results }],
    targets: [ratio("`umbrella --help`: time over bare Node's", 'at most', 2, results[0], results[1])],
  };
};

export const defaultStack: Part = ({ folder, helm, runs = 21, upstream, skip }) => {
  const sides = [synth(saved(folder, 'stack.yaml', 'formatVersion: 1\n'))];
  const chart = upstreamChart(upstream, join(folder, 'chart'));
  if (!chart) skip(`upstream's chart, which is not in ${upstream}. Name it with --upstream.`);
  else if (helm) sides.push({ name: HELM, command: () => [helm, 'template', chart, '--include-crds'] });
  const results = interleave(sides, runs, folder, (outputs) => {
    const [ours = [], theirs] = outputs.map(documentsIn);
    if (theirs) confirmSameInstallation(ours, theirs);
  });
  return {
    outcomes: [{ work: 'The default stack', results }],
    targets: [ratio("The default stack: time over Helm's", 'at most', 1.5, results[0], results[1])],
  };
};

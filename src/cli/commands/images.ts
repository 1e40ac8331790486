import { isRecord } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { type CommandDefinition, SOURCE_HELP } from '../command';
import { printAll, printFindings } from '../io';
import { chooseStack, loadPlans } from '../source';

export const command: CommandDefinition<{ readonly stack?: string }> = {
  configure(images) {
    images
      .description(
        'List every image that the stack can run, sorted, one a line. Those that operators start are included.',
      )
      .argument('[SOURCE]', SOURCE_HELP)
      .option('--stack <ID>', 'only this stack of an app that has several');
  },

  examples: [
    ['umbrella images', 'List the images of umbrella.yaml or main.ts'],
    ['umbrella images prod.yaml > images.txt', 'Save the list, to mirror or scan'],
  ],

  async run([source], { stack }, io) {
    const all = await loadPlans(source, io);
    const plans = stack === undefined ? all : [chooseStack(all, stack)];
    for (const { warnings } of plans) printFindings(io, warnings);
    await printAll(io, [
      imagesOf(plans)
        .map((image) => `${image}\n`)
        .join(''),
    ]);
    return 0;
  },
};

function imagesOf(plans: readonly Plan[]): string[] {
  const images = new Set(plans.flatMap(({ components }) => components.flatMap(({ images = [] }) => images)));
  // Pod specs are found by shape, so that a custom resource that embeds one counts too.
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      if (Array.isArray(child) && /^(containers|initContainers|ephemeralContainers)$/.test(key)) {
        for (const container of child) {
          if (isRecord(container) && typeof container.image === 'string') images.add(container.image);
        }
      } else visit(child);
    }
  };
  for (const { manifest } of plans.flatMap(({ objects }) => objects)) {
    if (manifest.kind !== 'CustomResourceDefinition') visit(manifest.spec);
  }
  return [...images].sort();
}

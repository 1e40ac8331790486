import { Option } from 'commander';
import { CheckError, UmbrellaError } from '../../core/finding';
import { imageFindings } from '../../images';
import { shared } from '../../options/schema/shared';
import { type CommandDefinition, SOURCE_HELP } from '../command';
import { listedImages, pulledAs } from '../images/listed';
import { lockImages } from '../images/lock';
import { MIRROR_OUTPUTS, type MirrorOutputName, mirrorText } from '../images/mirror';
import { printAll, printFindings } from '../io';
import { chooseStack, loadPlans } from '../source';

interface Options {
  readonly stack?: string;
  readonly lock?: boolean;
  readonly upstream?: boolean;
  readonly output: 'text' | MirrorOutputName;
  readonly mirror?: string;
}

const OUTPUTS_HELP = `
Outputs:
  text             each image as the cluster pulls it
  pairs            each image's source and its target in the mirror
  skopeo           the YAML file of \`skopeo sync\`
  oc-image-mirror  the mapping file of \`oc image mirror\`
  oc-mirror        the ImageSetConfiguration of \`oc mirror --v2\`
  openshift        the objects that send OpenShift's nodes to the mirror`;

export const command: CommandDefinition<Options> = {
  configure(images) {
    images
      .description(
        'List every image that the stack can run, sorted, one a line. Those that operators start are included. ' +
          'It can also pin them by digest, and write the files that fill a mirror.',
      )
      .argument('[SOURCE]', SOURCE_HELP)
      .option('--stack <ID>', 'only this stack of an app that has several')
      .addOption(
        new Option('--output <FORMAT>', 'what to print')
          .choices(['text', ...Object.keys(MIRROR_OUTPUTS)])
          .default('text'),
      )
      .option('--mirror <REGISTRY/PATH>', "the target of every image, in place of the stack's containerRegistry")
      .addOption(
        new Option('--lock', "ask the registries for each image's digest, and write the lock file").conflicts([
          'output',
          'mirror',
        ]),
      )
      .option('--upstream', 'with --lock, ask the registries that publish the images, and not containerRegistry')
      .addHelpText('after', OUTPUTS_HELP);
  },

  examples: [
    ['umbrella images', 'List the images of umbrella.yaml or main.ts'],
    ['umbrella images --lock', 'Pin every image by its digest'],
    ['umbrella images prod.yaml --output skopeo > sync.yaml', 'Write the file from which skopeo fills a mirror'],
  ],

  async run([source], options, io) {
    refuseContradictions(options);
    const { stack, lock, upstream = false, output, mirror } = options;
    const all = await loadPlans(source, io, { required: lock });
    const plans = stack === undefined ? all : [chooseStack(all, stack)];
    for (const { warnings } of plans) printFindings(io, warnings);
    if (lock) {
      await lockImages(plans, upstream, io);
      return 0;
    }

    const errors = plans.flatMap(imageFindings);
    if (errors.length > 0) throw new CheckError(errors);
    const images = plans.flatMap(listedImages);
    printFindings(
      io,
      images.flatMap(({ unpinned }) => unpinned ?? []),
    );
    const registries = plans.flatMap((plan) => plan.options.containerRegistry ?? []);
    const text =
      output === 'text'
        ? [...new Set(images.map(pulledAs))].sort().reduce((list, image) => `${list}${image}\n`, '')
        : mirrorText(images, { output, mirror, registries, warn: (finding) => printFindings(io, [finding]) });
    await printAll(io, [text]);
    return 0;
  },
};

function refuseContradictions({ lock, upstream, output, mirror }: Options): void {
  if (upstream && !lock) throw new UmbrellaError('--upstream says where --lock asks\n  Add --lock, or leave it out.');
  if (mirror === undefined) return;
  if (output === 'text')
    throw new UmbrellaError('the plain list has no targets\n  Add --output pairs, or leave out --mirror.');
  const { pattern, 'x-expected': expected } = shared.containerRegistry;
  if (!new RegExp(pattern as string).test(mirror)) {
    throw new UmbrellaError(`--mirror: "${mirror}" is not a registry\n  Give ${expected}.`);
  }
}

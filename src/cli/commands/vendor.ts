import { dirname, join, relative, resolve } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import type { Plan } from '../../core/plan';
import { explained } from '../../synth/output/write';
import { watchRequests } from '../../vendoring';
import { faultOf } from '../../vendoring/record';
import { type ChartRequest, DEFAULT_VENDOR_DIR, folderOf, vendorDirOf } from '../../vendoring/request';
import { removeUnused, vendorChart } from '../../vendoring/write';
import { type CommandDefinition, SOURCE_HELP } from '../command';
import { type Io, printFindings } from '../io';
import { loadSource } from '../source';
import { APP, findIn, named } from '../source-files';

export const command: CommandDefinition<{ readonly check?: boolean }> = {
  configure(vendor) {
    vendor
      .description(
        'Fetch each Helm chart that the stack names, render it with Helm, and write the result to vendor/ for you to ' +
          'commit. Other commands read that copy, and need neither Helm nor a network. A current copy is left alone.',
      )
      .argument('[SOURCE]', SOURCE_HELP)
      .option('--check', 'fetch and write nothing, and exit 1 if a copy is missing, stale or altered');
  },

  examples: [
    ['umbrella vendor', 'Vendor the charts of umbrella.yaml or main.ts'],
    ['umbrella vendor prod.yaml --check', 'In CI: fail if the committed copies do not fit the stack'],
  ],

  async run([source], { check }, io) {
    const name = source === undefined ? findIn('.', io) : named(source, io);
    const file = resolve(io.cwd, name ?? '.');
    const requests: ChartRequest[] = [];
    let faulty = false;
    const onRequest = (request: ChartRequest): void => {
      if (requests.some((other) => folderOf(other) === folderOf(request))) return;
      const folder = shown(folderOf(request), io);
      const rendered = !check && explained(folder, 'written', () => vendorChart(request, file, io.env));
      requests.push(request);
      if (faultOf(request)) faulty = true;
      else io.stdout.write(rendered ? `wrote ${folder}\n` : `${folder} is up to date\n`);
    };

    let plans: readonly Plan[];
    try {
      ({ plans } = await watchRequests(onRequest, () => loadSource(source, io, { required: true })));
    } catch (error) {
      throw faulty ? new UmbrellaError((error as Error).message, 1) : error;
    }
    printFindings(
      io,
      plans.flatMap(({ warnings }) => warnings),
    );
    if (requests.length === 0) io.stdout.write('The stack names no chart, so there is nothing to vendor.\n');
    if (check) return 0;

    const usual = relative('.', join(APP.test(file) ? '.' : dirname(file), DEFAULT_VENDOR_DIR));
    for (const vendorDir of new Set([usual, ...requests.map(vendorDirOf)])) {
      const removed = explained(vendorDir, 'written', () => removeUnused(vendorDir, file, requests));
      for (const folder of removed)
        io.stdout.write(`removed ${shown(folder, io)}, which the stack has stopped using\n`);
    }
    return 0;
  },
};

const shown = (path: string, io: Io): string => relative(io.cwd, resolve(path));

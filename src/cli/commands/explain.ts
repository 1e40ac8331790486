import { Option } from 'commander';
import { changesIn } from '../../checks/explain/changes';
import { explainInputs } from '../../checks/explain/explanation';
import { type HttpRequest, parseRequest } from '../../checks/explain/http-request';
import {
  asMarkdown,
  asText,
  type Report,
  reportChanges,
  reportExplanation,
  reportRequest,
} from '../../checks/explain/reports';
import { explainRequestIn } from '../../checks/explain/request';
import { UmbrellaError } from '../../core/finding';
import { DEFAULT_VERSION, VERSIONS } from '../../core/releases';
import { type CommandDefinition, repeated } from '../command';
import { readExplainable } from '../explain-input';
import { printAll } from '../io';

interface Options {
  readonly request?: string;
  readonly header?: readonly string[];
  readonly against?: readonly string[];
  readonly kuadrant?: string;
  readonly output: 'text' | 'json' | 'markdown';
}

function requestOf({ request, header = [] }: Options): HttpRequest | undefined {
  if (request === undefined && header.length > 0) throw new UmbrellaError('--header needs --request');
  const headers = header.map((line) => {
    const [, name, value = ''] = /^([^\s:]+):(.*)$/.exec(line) ?? [];
    if (!name) throw new UmbrellaError(`--header: write it as 'Name: value'`);
    return [name, value.trim()] as const;
  });
  return request === undefined ? undefined : parseRequest(request, headers);
}

export const command: CommandDefinition<Options> = {
  configure(explain) {
    explain
      .description(
        'List each route rule with the authentication, authorization and limits that Kuadrant will put in force. It ' +
          'needs no cluster and runs no checks.',
      )
      .argument('[SOURCE|PATH...]', 'a stack file or an app; or manifests, folders of them, or - for standard input')
      .addOption(
        new Option('--request <request>', "only what one request gets, such as 'GET https://host/path'").conflicts(
          'against',
        ),
      )
      .option('-H, --header <header>', "a header of that request, as 'Name: value' (repeatable)", repeated)
      .option('--against <SOURCE>', 'list the changes in protection since this source (repeatable for paths)', repeated)
      .addOption(
        new Option(
          '--kuadrant <version>',
          `the release that manifests are for (default: the one in the input, or ${DEFAULT_VERSION})`,
        ).choices(VERSIONS),
      )
      .addOption(
        new Option('-o, --output <format>', 'how to print it').choices(['text', 'json', 'markdown']).default('text'),
      );
  },
  examples: [
    ['umbrella explain', 'every route rule of the stack in this folder'],
    ["umbrella explain policies/ --request 'POST https://api.example.com/orders'", 'what one request gets'],
    [
      'umbrella explain --against ../main --output markdown',
      'what a pull request changes; exits 1 if it protects less',
    ],
  ],

  async run(paths, options, io) {
    const print = (report: () => Report, data: () => object) =>
      printAll(io, [
        options.output === 'json'
          ? `${JSON.stringify(data(), null, 2)}\n`
          : (options.output === 'text' ? asText : asMarkdown)(report()),
      ]);
    const request = requestOf(options);
    if (paths.includes('-') && options.against?.includes('-'))
      throw new UmbrellaError('standard input can be read only once');
    const { inputs, complete } = await readExplainable(paths, io, options.kuadrant);

    if (options.against) {
      const old = await readExplainable(options.against, io, options.kuadrant);
      const changes = changesIn(old.inputs, inputs);
      await print(
        () => reportChanges(changes),
        () => ({ ...explainInputs(inputs), changes }),
      );
      return complete && old.complete && !changes.some(({ weakens }) => weakens) ? 0 : 1;
    }
    if (request) {
      const found = explainRequestIn(inputs, request);
      await print(
        () => reportRequest(found),
        () => ({ formatVersion: 1, paths: found }),
      );
    } else {
      const explanation = explainInputs(inputs);
      await print(
        () => reportExplanation(explanation),
        () => explanation,
      );
    }
    return complete ? 0 : 1;
  },
};

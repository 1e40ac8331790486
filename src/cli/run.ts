import { Command, CommanderError } from 'commander';
import type { UmbrellaError } from '../core/finding';
import { COMMANDS } from './commands';
import type { Io } from './io';
import { packageInfo } from '../core/package-info';

const EPILOGUE = `
Start with:
  umbrella init     write umbrella.yaml
  umbrella synth    turn it into manifests in dist/

Exit status: 0 done; 1 an error-level finding, a difference or a failed rollout;
2 a wrong call or unusable options.`;

/** Runs a command line, given without the program's name, and resolves to its exit status. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  let status = 0;
  const program = new Command('umbrella')
    .description('Kuadrant and per-tenant Trustee as ordered YAML, Helm charts, GitOps trees or a careful rollout.')
    .version(packageInfo().version)
    .addHelpText('after', EPILOGUE)
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError('Add --help to see how it is called.')
    .exitOverride();

  const [first, second] = argv.filter((word) => !word.startsWith('-'));
  const called = first === 'help' ? second : first;
  try {
    for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
      const command = program.command(name).summary(summary);
      if (name !== called) continue;
      const definition = load().command;
      definition.configure(command.description(summary));
      const examples = definition.examples.map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
      command.addHelpText('after', `\nExamples:\n${examples.join('\n\n')}`).action(async () => {
        status = await definition.run(command.args, command.opts(), io);
      });
    }
    await program.parseAsync(argv, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    return report(error, io);
  }
}

function report(error: unknown, io: Io): number {
  // It may come from the app's own copy of this package, so it is known by its shape.
  const { message, exitCode, stack } = Object(error) as Partial<UmbrellaError>;
  if (message !== undefined && (exitCode === 1 || exitCode === 2)) {
    io.stderr.write(`${/^(error|warning): /.test(message) ? '' : 'error: '}${message}\n`);
    if (io.env.UMBRELLA_DEBUG) io.stderr.write(`${stack}\n`);
    return exitCode;
  }
  const detail = io.env.UMBRELLA_DEBUG ? stack : '  This is a fault in umbrella. UMBRELLA_DEBUG=1 shows where.';
  io.stderr.write(`error: ${message ?? String(error)}\n${detail}\n`);
  return 1;
}

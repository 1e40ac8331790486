import type { CommandDefinition, Commands } from '../command';
import { candidates } from '../completion/candidates';
import { SCRIPTS, type Shell } from '../completion/scripts';
import { printAll } from '../io';

/** Bash hands over `--format=helm` as three words, and replaces only what follows the equals sign. */
const withoutEquals = (words: readonly string[]): string[] => [
  ...words.filter((word) => word !== '='),
  ...(words.at(-1) === '=' ? [''] : []),
];

export const completionOf = (commands: Commands): CommandDefinition => ({
  configure(completion) {
    completion
      .description('Print the script that completes commands, flags and their values in a shell.')
      .addArgument(completion.createArgument('<SHELL>', 'your shell').choices(Object.keys(SCRIPTS)))
      .argument('[WORD...]', 'for the script itself: the words typed so far, to print what can complete the last');
  },

  examples: [
    ['source <(umbrella completion bash)', 'Put this line in ~/.bashrc'],
    ['source <(umbrella completion zsh)', 'Put this line in ~/.zshrc, after compinit'],
    ['umbrella completion fish > ~/.config/fish/completions/umbrella.fish', 'For fish, run this once'],
  ],

  async run([shell, ...words], _options, io) {
    if (words.length === 0) {
      await printAll(io, [SCRIPTS[shell as Shell]]);
      return 0;
    }
    const found = candidates(commands, shell === 'bash' ? withoutEquals(words) : words);
    await printAll(
      io,
      found.map((candidate) => `${candidate.join('\t').replaceAll('\n', ' ')}\n`),
    );
    return 0;
  },
});

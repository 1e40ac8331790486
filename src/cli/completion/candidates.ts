import { Command, type Option } from 'commander';
import type { Commands } from '../command';

/** A word that may come next, and what it means. */
type Candidate = readonly [word: string, meaning?: string];

const takesValue = (option?: Option): boolean => Boolean(option?.required);
const choicesOf = (prefix: string, choices: readonly string[] = []): Candidate[] =>
  choices.map((choice) => [prefix + choice]);

/**
 * What can complete the last of the words that follow `umbrella`. It is read from the commands' own definitions.
 * @returns nothing where a file's name or free text comes.
 */
export function candidates(commands: Commands, words: readonly string[]): Candidate[] {
  const current = words.at(-1) ?? '';
  return allowedAfter(commands, words.slice(0, -1), current).filter(([word]) => word.startsWith(current));
}

function allowedAfter(commands: Commands, [name, ...earlier]: readonly string[], current: string): Candidate[] {
  if (name === undefined && current.startsWith('-')) return [['--help'], ['--version']];
  if (name === undefined || (name === 'help' && earlier.length === 0)) {
    return Object.entries(commands).map(([word, { summary }]) => [word, summary]);
  }
  if (!Object.hasOwn(commands, name) || earlier.includes('--')) return [];

  const command = new Command(name);
  commands[name]?.load().command.configure(command);
  const options = command.createHelp().visibleOptions(command);
  const optionNamed = (flag = ''): Option | undefined =>
    options.find(({ long, short }) => [long, short].includes(flag));

  const previous = optionNamed(earlier.at(-1));
  if (takesValue(previous)) return choicesOf('', previous?.argChoices);
  const [, flag] = /^(--[^=]+)=/.exec(current) ?? [];
  if (flag) return choicesOf(`${flag}=`, optionNamed(flag)?.argChoices);
  if (current.startsWith('-')) return options.flatMap(({ long, description }) => (long ? [[long, description]] : []));
  const given = earlier.filter((word, index) => !word.startsWith('-') && !takesValue(optionNamed(earlier[index - 1])));
  return choicesOf('', command.registeredArguments[given.length]?.argChoices);
}

import type { StackOptions } from '../../../imports/options';
import { OWN_RELEASES } from '../../core/releases';
import { named, orElse, text, type Val } from '../../values';
import type { Settings } from '../../values/settings';

/** The tag of a program that is released apart from Kuadrant. */
export function ownTagOf(stack: Settings<StackOptions>, option: keyof typeof OWN_RELEASES): Val<string> {
  return named(`${option}.tag`, text`v${orElse(stack.value(option), OWN_RELEASES[option])}`);
}

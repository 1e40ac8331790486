/** The cluster code's remedies name commands and flags. These are the same remedies for someone who has the resource. */
const REMEDIES: readonly (readonly [command: RegExp, resource: string])[] = [
  [/Take it over with umbrella migrate\./g, 'To take it over, set spec.controller.takeOver to true.'],
  [/umbrella migrate recreates/g, 'With spec.controller.takeOver set to true, the controller recreates'],
  [/ and migrate\. Then upgrade with umbrella apply\./g, ' for the takeover, and upgrade afterwards.'],
  [/run this again with --accept-loss (\S+)\./g, 'add $1 to spec.controller.approve.'],
  [/See it with umbrella diff\. /g, ''],
  [/(remove it with|run) umbrella apply --remove-additions/g, 'approve its removal, which status.pending lists'],
  [/ Run umbrella diff to see how, and umbrella apply to undo it\.| Run umbrella apply\./g, ''],
  [/If this is that stack, add --inventory \S+ To move them here[^.]*\./g, 'Take them out of one of the two stacks.'],
  [/Say which it is with --inventory NAME\.[^.]*\./g, 'Join them first with umbrella apply --inventory NAME.'],
  [/give it an inventory of its own with --inventory NAME/g, 'give it a resource of its own'],
  [/, or choose another identity with --context/g, " to the controller's ServiceAccount"],
  [/, (and|then) run the command again\./g, '. The controller tries again.'],
  [/Run (the command|this|it) again/g, 'The controller tries again'],
  [/run (the command|this|it) again/g, 'let the controller try again'],
  [/run umbrella migrate/g, 'set spec.controller.takeOver to true'],
  [/, (and|then) run umbrella apply\./g, '.'],
  [/ From now on, use umbrella apply\./g, ''],
];

export function reworded(text: string): string {
  return REMEDIES.reduce((result, [command, resource]) => result.replace(command, resource), text);
}

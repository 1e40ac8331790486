import type { Schema } from '../../apis/schema';
import type { FieldPath } from '../../core/check';
import { isRecord } from '../../core/manifest';
import { compile, type Program } from '../cel/compile';
import { fromJson } from '../cel/data';
import { none, RuleError, Unsupported, type Value } from '../cel/values';
import { once } from '../lib/fields';
import { type Fault, fieldSchema, type Validation } from './fault';

const programs = new Map<string, Program | Unsupported>();

function programOf(source: string): Program {
  let program = programs.get(source);
  if (!program) {
    try {
      program = compile(source, ['self', 'oldSelf']);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      program = error;
    }
    programs.set(source, program);
  }
  if (program instanceof Unsupported) throw program;
  return program;
}

function messageOf({ rule, message, messageExpression }: Validation, self: Value): string {
  try {
    const computed = messageExpression && programOf(messageExpression).run([self, none]);
    if (typeof computed === 'string' && computed.trim()) return computed;
  } catch (error) {
    // The API server also falls back on the fixed message.
    if (!(error instanceof RuleError || error instanceof Unsupported)) throw error;
  }
  return message?.trim() || `fails the rule ${rule.trim()}`;
}

function evaluate(validation: Validation, self: Value, path: FieldPath, faults: Fault[]): void {
  const { rule, optionalOldSelf, fieldPath = '' } = validation;
  // A rule on a mapping or a list may be about what else is in it.
  const incomplete = typeof self === 'object';
  try {
    const program = programOf(rule);
    // A transition rule compares with the stored object, and a new object has none.
    if (program.uses.has('oldSelf') && !optionalOldSelf) return;
    if (program.run([self, none]) === true) return;
    const below = [...fieldPath.matchAll(/\.([^.[]+)|\['([^']*)'\]/g)].map(([, name, quoted]) => name ?? quoted ?? '');
    faults.push({ field: [...path, ...below], message: messageOf(validation, self), incomplete });
  } catch (error) {
    const field = [...path];
    if (error instanceof Unsupported) {
      faults.push({ field, message: `the rule ${rule.trim()} was not evaluated: ${error.message}`, unevaluated: true });
    } else if (error instanceof RuleError) {
      faults.push({
        field,
        message: `${messageOf(validation, self)} (the rule stops with: ${error.message})`,
        incomplete,
      });
    } else throw error;
  }
}

const hasRules = once((schema: Schema): boolean => JSON.stringify(schema).includes('"x-kubernetes-validations"'));

/** Evaluates the CEL rules of a schema on a decoded value, as the API server does when it creates an object. */
export function checkRules(value: unknown, schema: Schema, path: (string | number)[], faults: Fault[]): void {
  if (value === null) return;
  const validations = schema['x-kubernetes-validations'];
  if (validations?.length) {
    const self = fromJson(value, schema);
    for (const validation of validations) evaluate(validation, self, path, faults);
  }
  if (schema.allOf) for (const part of schema.allOf) checkRules(value, part, path, faults);
  const visit = (key: string | number, child: unknown, childSchema: Schema | undefined): void => {
    // A CRD from the input may have anything in place of a schema.
    if (!isRecord(childSchema) || !hasRules(childSchema)) return;
    path.push(key);
    checkRules(child, childSchema, path, faults);
    path.pop();
  };
  if (Array.isArray(value)) value.forEach((item, index) => visit(index, item, schema.items));
  else if (isRecord(value)) for (const key of Object.keys(value)) visit(key, value[key], fieldSchema(schema, key));
}

import type { Schema } from '../../src/apis/schema';

const WIDTH = 120;

/** A named type, and the names that its text refers to. */
interface Declaration {
  readonly name: string;
  readonly description: string | undefined;
  readonly text: string;
  readonly uses: ReadonlySet<string>;
}

function literal(value: unknown): string {
  return typeof value === 'string' && !/['\\\n]/.test(value) ? `'${value}'` : JSON.stringify(value);
}

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

function comment(paragraphs: readonly (string | false | undefined)[], indent: string): string {
  const lines = paragraphs
    .flatMap((text) => (text ? wrap(text, WIDTH - indent.length - 7) : []))
    .map((line) => line.replaceAll('*/', '*\\/'));
  if (lines.length < 2) return lines.map((line) => `${indent}/** ${line} */\n`).join('');
  return `${indent}/**\n${lines.map((line) => `${indent} * ${line}\n`).join('')}${indent} */\n`;
}

function propertyComment(schema: Schema, indent: string): string {
  const { addedIn, beta, replacedBy, removedIn } = schema['x-lifecycle'] ?? {};
  const initial = schema['x-default'] ?? ((schema.default ?? '') === '' ? undefined : literal(schema.default));
  const notice = [replacedBy && `Use \`${replacedBy}\`.`, removedIn && `Refused from Kuadrant ${removedIn} on.`];
  return comment(
    [
      schema.description,
      addedIn && `Needs Kuadrant ${addedIn} or later.`,
      initial && `@default ${initial}`,
      beta && '@beta',
      notice.some(Boolean) && `@deprecated ${notice.filter(Boolean).join(' ')}`,
    ],
    indent,
  );
}

/** Turns schemas into TypeScript. Each titled schema becomes one named type, and any other is written in place. */
export class TypeTable {
  private readonly declarations = new Map<string, Declaration>();

  /** Declares every titled schema within these, and returns the names of all that they reach. */
  add(roots: readonly Schema[]): Set<string> {
    const reached = new Set<string>();
    for (const root of roots) this.reference(root, '', reached);
    // A Set's iterator also visits what is added on the way.
    for (const name of reached) for (const used of this.get(name).uses) reached.add(used);
    return reached;
  }

  /** The text of a module that declares `names`. `homeOf` gives the module of any other type. */
  module(names: readonly string[], homeOf: (name: string) => string): string {
    const own = [...names].sort().map((name) => this.get(name));
    const foreign = [...new Set(own.flatMap(({ uses }) => [...uses]))].filter((name) => !names.includes(name)).sort();
    const imports = [...new Set(foreign.map(homeOf))].sort().map((home) => {
      const list = foreign.filter((name) => homeOf(name) === home).map((name) => `  ${name},\n`);
      return `import type {\n${list.join('')}} from './${home}';\n`;
    });
    const types = own.map(({ description, text }) => `${comment([description], '')}${text}\n`);
    return [imports.join(''), ...types].filter(Boolean).join('\n');
  }

  private get(name: string): Declaration {
    return this.declarations.get(name)!;
  }

  private reference(schema: Schema, indent: string, uses: Set<string>): string {
    const { title, nullable } = schema;
    if (title) {
      this.declare(title, schema);
      uses.add(title);
    }
    return `${title ?? this.expression(schema, indent, uses)}${nullable ? ' | null' : ''}`;
  }

  private declare(name: string, schema: Schema): void {
    const uses = new Set<string>();
    const body = this.expression(schema, '', uses);
    const isInterface = schema.properties && body.startsWith('{');
    const text = isInterface ? `export interface ${name} ${body}` : `export type ${name} = ${body};`;
    const known = this.declarations.get(name);
    if (!known) this.declarations.set(name, { name, description: schema.description, text, uses });
    else if (known.text !== text) {
      throw new Error(`Two different schemas have the title ${name}. Give one another title:\n${known.text}\n${text}`);
    }
  }

  private expression(schema: Schema, indent: string, uses: Set<string>): string {
    if (schema['x-recursive']) return schema['x-recursive'];
    if (schema.enum) return schema.enum.map(literal).join(' | ');
    if (schema['x-kubernetes-int-or-string']) return 'number | string';
    switch (schema.type) {
      case 'integer':
        return 'number';
      case 'array': {
        const item = this.reference(schema.items ?? {}, indent, uses);
        return item.includes('|') || item.startsWith('readonly') ? `ReadonlyArray<${item}>` : `readonly ${item}[]`;
      }
      case 'object':
        return this.objectType(schema, indent, uses);
      case undefined: {
        const choices = schema.anyOf ?? schema.oneOf ?? [];
        return choices.map((choice) => this.reference(choice, indent, uses)).join(' | ') || 'unknown';
      }
      default:
        return schema.type;
    }
  }

  private objectType(schema: Schema, indent: string, uses: Set<string>): string {
    const { properties = {}, additionalProperties, required = [] } = schema;
    const open = schema['x-kubernetes-preserve-unknown-fields'];
    const inner = `${indent}  `;
    const members = Object.entries(properties).map(([name, field]) => {
      const key = /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
      // The API server fills in defaults before it looks for required fields.
      const optional = required.includes(name) && field.default === undefined ? '' : '?';
      return `${propertyComment(field, inner)}${inner}readonly ${key}${optional}: ${this.reference(field, inner, uses)};\n`;
    });
    if (members.length > 0) {
      return `{\n${members.join('')}${open ? `${inner}readonly [field: string]: unknown;\n` : ''}${indent}}`;
    }
    const values = additionalProperties
      ? this.reference(additionalProperties, indent, uses)
      : open
        ? 'unknown'
        : 'never';
    return `Readonly<Record<string, ${values}>>`;
  }
}

import { ageColumn, type Column, conditionColumn, resource } from '../../../apis/api';
import { mcpApi, readyColumn, toggle } from './extension';
import { GATEWAY_GROUP } from '../../../apis/policy';
import { choice, list, object, rules, type Schema, string } from '../../../apis/schema';
import { conditions, status } from '../../../apis/status';

const atomic: Schema = { 'x-kubernetes-list-type': 'atomic' };
const word = string(undefined, { minLength: 1, maxLength: 128 });
const serverStatus = status('MCPServerStatus', { conditions });

function secretKey(description: string, key: string): Schema {
  const fields = {
    name: string("The Secret's name.", { minLength: 1 }),
    key: string('The key to read.', { default: key }),
  };
  return object(description, fields, { required: ['name'] });
}

const registrationSpec = object(
  'Where the server is, and how its tools are offered.',
  {
    targetRef: object(
      'The HTTPRoute that leads to the server.',
      {
        group: choice("The target's API group.", [GATEWAY_GROUP], { default: GATEWAY_GROUP }),
        kind: choice("The target's kind.", ['HTTPRoute'], { default: 'HTTPRoute' }),
        name: string("The route's name.", { minLength: 1 }),
        namespace: string("The route's namespace, if it is another."),
      },
      { title: 'MCPRouteTarget', required: ['name'] },
    ),
    path: string('The path of its MCP endpoint.', { default: '/mcp' }),
    prefix: string('Goes before the names of its tools and prompts, to keep them unique. It cannot be changed.', {
      pattern: '^[a-z0-9][a-z0-9_]*$',
      ...rules({ 'prefix cannot be changed': 'oldSelf == self' }),
    }),
    state: toggle('Disabled disconnects the server and withdraws its tools.', 'Enabled'),
    credentialRef: secretKey('The credential with which the broker lists its tools.', 'token'),
    caCertSecretRef: secretKey('CA certificates to trust for this server, in PEM.', 'ca.crt'),
    userSpecificList: toggle("Ask for the tool list anew with each user's credentials. It needs a prefix.", 'Disabled'),
    tokenURLElicitation: object('Asks each user for a token of their own for this server.', {
      url: string("A page to send them to, in place of the broker's.", { pattern: '^https?://' }),
    }),
    category: list('Categories under which agents find it.', word, {
      default: ['uncategorised'],
      maxItems: 3,
      ...atomic,
    }),
    tags: list('Words to filter its tools by.', word, { maxItems: 10, ...atomic }),
    hint: string('A line that tells agents what it offers.', { maxLength: 256 }),
  },
  {
    title: 'MCPServerRegistrationSpec',
    required: ['targetRef'],
    ...rules({ 'userSpecificList needs a prefix': "has(self.prefix) || self.userSpecificList == 'Disabled'" }),
  },
);

const column = (name: string, field: string): Column => ({ name, type: 'string', jsonPath: `.spec.${field}` });

export const mcpServerRegistrationApi = mcpApi(
  'MCPServerRegistration',
  'mcpsr',
  [
    column('Prefix', 'prefix'),
    column('Target', 'targetRef.name'),
    column('Path', 'path'),
    readyColumn,
    column('Category', 'category'),
    column('Credentials', 'credentialRef.name'),
    ageColumn,
  ],
  resource("Offers an MCP server's tools through the gateway.", { spec: registrationSpec, status: serverStatus }),
);

export const mcpVirtualServerApi = mcpApi(
  'MCPVirtualServer',
  'mcpvs',
  [conditionColumn('Ready'), { name: 'Tools', type: 'integer', jsonPath: '.spec.tools.length()' }, ageColumn],
  resource('A selection of the registered tools, offered as one server.', {
    spec: object(
      'What it offers.',
      {
        description: string('What it is for.'),
        tools: list('The tools, by their names with the prefix.', string(), { minItems: 1, ...atomic }),
        prompts: list('The prompts, by their names with the prefix.', string(), atomic),
      },
      { title: 'MCPVirtualServerSpec', required: ['tools'] },
    ),
    status: serverStatus,
  }),
);

/**
 * The one list of the built-in components. The stack's schema and members, the CRDs and types in imports/, the options
 * page and the tests' lists all come from it.
 */
import { Authorino } from './authorino';
import { authorino } from './authorino/definition';
import { type Section, section } from './base/section';
import { DnsOperator } from './dns-operator';
import { dnsOperator } from './dns-operator/definition';
import { KuadrantOperator } from './kuadrant-operator';
import { kuadrantOperator } from './kuadrant-operator/definition';
import { Limitador } from './limitador';
import { limitador } from './limitador/definition';
import { McpGateway } from './mcp-gateway';
import { mcpGateway } from './mcp-gateway/definition';
import { Monitoring } from './monitoring';
import { monitoring } from './monitoring/definition';
import { TrusteeOperator } from './trustee-operator';
import { trusteeOperator } from './trustee-operator/definition';

/** In the order of their sections in the options. Tenants are not here: a stack has a list of them. */
export const SECTIONS: readonly Section[] = [
  section(kuadrantOperator, KuadrantOperator),
  section(authorino, Authorino),
  section(limitador, Limitador),
  section(dnsOperator, DnsOperator),
  section(mcpGateway, McpGateway),
  section(trusteeOperator, TrusteeOperator),
  section(monitoring, Monitoring),
];

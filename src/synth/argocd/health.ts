import type { HealthCondition, HealthRule } from '../../core/plan';

const quote = (text: string): string => JSON.stringify(text);
const set = (items: readonly string[] = []): string =>
  items.length ? `{ ${items.map((item) => `[${quote(item)}] = true`).join(', ')} }` : '{}';

const wanted = ({ type, tolerated, failed }: HealthCondition): string =>
  `  { type = ${quote(type)}, tolerated = ${set(tolerated)}, failed = ${set(failed)} },`;

const STALE = `local status = obj.status or {}
local function stale(report)
  return report.observedGeneration ~= nil and report.observedGeneration ~= obj.metadata.generation
end
if stale(status) then
  return { status = "Progressing", message = "Waiting for the operator to see the latest change" }
end`;

// A failure outranks a wait, so the loop reads every condition before it settles for Progressing.
const CONDITIONS = `local found = {}
for _, condition in ipairs(status.conditions or {}) do
  if not stale(condition) then found[condition.type] = condition end
end
local waiting, note
for _, want in ipairs(wanted) do
  local condition = found[want.type]
  if condition == nil then
    waiting = waiting or ("Waiting for the condition " .. want.type)
  elseif condition.status ~= "True" then
    local reason = condition.reason or ""
    local message = want.type .. " is " .. tostring(condition.status) .. ": " .. (condition.message or reason)
    if condition.status == "False" and want.failed[reason] then
      return { status = "Degraded", message = message }
    elseif condition.status == "False" and want.tolerated[reason] then
      note = message
    else
      waiting = waiting or message
    end
  end
end
if waiting then return { status = "Progressing", message = waiting } end`;

const readyField = (field: string): string => `if status[${quote(field)}] ~= true then
  return { status = "Progressing", message = ${quote(`Waiting for status.${field}`)} }
end`;

/** A health rule as an Argo CD check. Argo CD runs it without Lua's string library, so it uses none. */
export function luaHealthCheck(rule: HealthRule): string {
  const hasConditions = rule.conditions.length > 0;
  const lines = [
    STALE,
    ...(hasConditions ? ['local wanted = {', ...rule.conditions.map(wanted), '}', CONDITIONS] : []),
    ...(rule.readyField ? [readyField(rule.readyField)] : []),
    `return { status = "Healthy"${hasConditions ? ', message = note' : ''} }`,
  ];
  return `${lines.join('\n')}\n`;
}

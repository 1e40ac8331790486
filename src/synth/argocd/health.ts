import type { HealthCondition, HealthRule } from '../../core/plan';

const quote = (text: string): string => JSON.stringify(text);
const set = (items: readonly string[] = []): string =>
  items.length ? `{ ${items.map((item) => `[${quote(item)}] = true`).join(', ')} }` : '{}';

const wanted = ({ type, tolerated, failed }: HealthCondition): string =>
  `  { type = ${quote(type)}, tolerated = ${set(tolerated)}, failed = ${set(failed)} },`;

/**
 * Argo CD puts no time limit on a wave, and starts no other sync meanwhile. So a wait turns into a failure, as a
 * Deployment's does, once neither the object nor a condition of it has changed for `timeout` seconds.
 *
 * Times are compared as text, which sorts in RFC 3339. Argo CD's `os.date` writes a given time only in the local zone,
 * so the present is read in UTC and passed off as local. A kind with no conditions dates its status only in
 * `managedFields`.
 */
const waitingFunction = (timeout: number, hasConditions: boolean): string => `local os = require("os")
local status = obj.status or {}
local function waitingFor(message)
  local changed = obj.metadata.creationTimestamp or ""
  local function see(time)
    if time ~= nil and time > changed then changed = time end
  end
  for _, write in ipairs(obj.metadata.managedFields or {}) do
    ${hasConditions ? 'if write.subresource ~= "status" then see(write.time) end' : 'see(write.time)'}
  end
  for _, condition in ipairs(status.conditions or {}) do see(condition.lastTransitionTime) end
  if changed ~= "" and changed < os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - ${timeout}) then
    return { status = "Degraded", message = message .. " (for more than ${timeout} seconds)" }
  end
  return { status = "Progressing", message = message }
end`;

const NO_TIMEOUT = `local status = obj.status or {}
local function waitingFor(message)
  return { status = "Progressing", message = message }
end`;

const STALE = `local function stale(report)
  return report.observedGeneration ~= nil and report.observedGeneration ~= obj.metadata.generation
end
if stale(status) then return waitingFor("Waiting for the operator to see the latest change") end`;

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
if waiting then return waitingFor(waiting) end`;

const readyField = (field: string): string =>
  `if status[${quote(field)}] ~= true then return waitingFor(${quote(`Waiting for status.${field}`)}) end`;

/**
 * A health rule as an Argo CD check. Argo CD runs it without Lua's string library, so it uses none.
 * @param timeout in seconds, or 0 to wait for ever.
 */
export function luaHealthCheck(rule: HealthRule, timeout: number): string {
  const hasConditions = rule.conditions.length > 0;
  const lines = [
    timeout > 0 ? waitingFunction(timeout, hasConditions) : NO_TIMEOUT,
    STALE,
    ...(hasConditions ? ['local wanted = {', ...rule.conditions.map(wanted), '}', CONDITIONS] : []),
    ...(rule.readyField ? [readyField(rule.readyField)] : []),
    `return { status = "Healthy"${hasConditions ? ', message = note' : ''} }`,
  ];
  return `${lines.join('\n')}\n`;
}

#!lua flags=allow-oom
-- Saves settings if the expected ones are unchanged. Returns the new versions, or nil if one differs.
-- ARGV: the number of expected settings, their names and values, then the names and values to save.
local settings, versions = KEYS[1], KEYS[2]
local last_expected = 1 + 2 * ARGV[1]
for index = 2, last_expected, 2 do
  if (redis.call('HGET', settings, ARGV[index]) or '') ~= ARGV[index + 1] then return false end
end

-- Versions follow the clock, in microseconds, so that they still rise after Redis has lost data.
local seconds, microseconds = unpack(redis.call('TIME'))
local new_versions = {}
for index = last_expected + 1, #ARGV, 2 do
  local previous = redis.call('HGET', versions, ARGV[index]) or 0
  local version = string.format('%d', math.max(previous + 1, seconds * 1e6 + microseconds))
  redis.call('HSET', settings, ARGV[index], ARGV[index + 1])
  redis.call('HSET', versions, ARGV[index], version)
  table.insert(new_versions, version)
end
return new_versions

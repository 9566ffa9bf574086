#!lua flags=allow-oom
-- Restores each setting that Redis lacks, or holds in an older version.
-- ARGV: the key prefix, the prefix of drops' names, then each name, version and value.
local prefix, drop_prefix = ARGV[1], ARGV[2]
local settings, versions = prefix .. 'settings', prefix .. 'setting-versions'
-- With no layout, no worker has leased a partition, so none has stored what a drop cancels.
local is_unclaimed = redis.call('HEXISTS', prefix .. 'head', 'layout') == 0

for index = 3, #ARGV, 3 do
  local name, version, value = ARGV[index], ARGV[index + 1], ARGV[index + 2]
  local is_missing = redis.call('HEXISTS', settings, name) == 0
  if is_missing or tonumber(version) > tonumber(redis.call('HGET', versions, name) or 0) then
    redis.call('HSET', settings, name, value)
    redis.call('HSET', versions, name, version)
  end
  if is_unclaimed and string.sub(name, 1, #drop_prefix) == drop_prefix then
    redis.call('HSETNX', prefix .. 'drops', string.sub(name, #drop_prefix + 1), value)
  end
end

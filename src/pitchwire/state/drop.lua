#!lua flags=allow-oom
-- Deletes a competition, unless this drop was already applied. It also runs in a full Redis.
-- Returns 0 and writes nothing if the topic layout has changed, as the owner may have too.
-- ARGV[1] is a DropPlan of script_arguments.py, whose fields these are, in order.
local prefix, layout, competition, records_prefix, partition, end_offsets, partition_end_offsets,
  timestamp, kickoff, max_updates = unpack(cmsgpack.unpack(ARGV[1]))
local head, claim = prefix .. 'head', prefix .. 'partition:' .. partition
if redis.call('HGET', head, 'layout') ~= layout then return 0 end

local known, is_new = cjson.decode(redis.call('HGET', prefix .. 'drops', competition) or '{}'), false
for log, stop in pairs(end_offsets) do
  if stop > (known[log] or -1) then known[log], is_new = stop, true end
end
if not is_new then return 1 end
redis.call('HSET', prefix .. 'drops', competition, cjson.encode(known))

-- The owner must reset its engine, and reread the competition's records that follow the drop.
redis.call('HDEL', claim, 'token')
for topic, stop in pairs(partition_end_offsets) do
  if tonumber(redis.call('HGET', claim, topic) or 0) > stop then
    redis.call('HSET', claim, topic, string.format('%d', stop))
  end
end

local matches, views = prefix .. 'matches:' .. competition, prefix .. 'views:' .. competition
local escapes = { ['%'] = '%25', ['/'] = '%2F', ['*'] = '%2A' }
redis.call('HSETNX', matches, '', 0)
for _, match in ipairs(redis.call('HKEYS', matches)) do
  redis.call('DEL', records_prefix .. string.gsub(match, '[%%/*]', escapes))
  redis.call('RPUSH', prefix .. 'changes:' .. competition, cjson.encode({ match, kickoff, tonumber(timestamp) }))
end
local epoch = redis.call('HGET', head, 'epoch')
for _, channel in ipairs(redis.call('HKEYS', views)) do
  local seq = string.format('%d', redis.call('HINCRBY', head, 'seq', 1))
  redis.call('XADD', prefix .. 'updates', 'MAXLEN', '~', max_updates, seq .. '-0',
    'epoch', epoch, 'at', timestamp, 'channel', channel, 'correction', 0, 'view', '')
end
redis.call('DEL', matches, views, prefix .. 'summaries:' .. competition, prefix .. 'learned:' .. competition)
redis.call('SREM', prefix .. 'competitions', competition)
redis.call('HDEL', prefix .. 'fingerprints', competition)
redis.call('HDEL', prefix .. 'watches', competition)
return 1

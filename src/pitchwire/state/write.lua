#!lua
-- Commits one write batch of a partition atomically. With no flags above, a full Redis rejects it.
-- Returns 0 and writes nothing unless `token` is the partition's current fencing token.
-- ARGV[1] is a WritePlan of script_arguments.py, whose fields these are, in order.
local prefix, partition, token, next_token, timestamp, max_updates, max_rejections, offsets,
  fingerprints, chunks, summaries, learned_state, updates, rejection_count, changes, watches,
  receipt_ids, receipt_ttl = unpack(cmsgpack.unpack(ARGV[1]))
local head, claim = prefix .. 'head', prefix .. 'partition:' .. partition

if redis.call('HGET', claim, 'token') ~= token then return 0 end
redis.call('HSET', claim, 'token', next_token, unpack(offsets))

-- The large values follow the plan as arguments of their own, in the order they are used.
local position = 1
local function next_value()
  position = position + 1
  return ARGV[position]
end

for competition, fingerprint in pairs(fingerprints) do
  redis.call('SADD', prefix .. 'competitions', competition)
  redis.call('HSET', prefix .. 'fingerprints', competition, fingerprint)
end

for _, chunk in ipairs(chunks) do
  local competition, match, key = unpack(chunk)
  local count = redis.call('RPUSH', key, next_value())
  redis.call('HSET', prefix .. 'matches:' .. competition, match, count)
end

-- A summary is valid only while its match has the chunk count that it is stored with.
for _, summary in ipairs(summaries) do
  local competition, match = unpack(summary)
  local count = redis.call('HGET', prefix .. 'matches:' .. competition, match) or 0
  redis.call('HSET', prefix .. 'summaries:' .. competition, match,
    count .. ' ' .. timestamp .. ' ' .. next_value())
end
for _, item in ipairs(learned_state) do
  local competition, name = unpack(item)
  redis.call('HSET', prefix .. 'learned:' .. competition, name, next_value())
end

for _, change in ipairs(changes) do
  local competition, change_json = unpack(change)
  redis.call('RPUSH', prefix .. 'changes:' .. competition, change_json)
end
for competition, watch in pairs(watches) do
  redis.call('HSET', prefix .. 'watches', competition, watch)
end

local epoch = redis.call('HGET', head, 'epoch')
for _, update in ipairs(updates) do
  local competition, channel, correction = unpack(update)
  local seq, view = string.format('%d', redis.call('HINCRBY', head, 'seq', 1)), next_value()
  if view == '' then
    redis.call('HDEL', prefix .. 'views:' .. competition, channel)
  else
    redis.call('HSET', prefix .. 'views:' .. competition, channel,
      seq .. ' ' .. timestamp .. ' ' .. view)
  end
  redis.call('XADD', prefix .. 'updates', 'MAXLEN', '~', max_updates, seq .. '-0',
    'epoch', epoch, 'at', timestamp, 'channel', channel, 'correction', correction, 'view', view)
end

if rejection_count > 0 then
  redis.call('HINCRBY', head, 'rejected', rejection_count)
  for _ = 1, rejection_count do redis.call('LPUSH', prefix .. 'rejections', next_value()) end
  redis.call('LTRIM', prefix .. 'rejections', 0, max_rejections - 1)
end

for _, receipt in ipairs(receipt_ids) do
  redis.call('RPUSH', prefix .. 'receipt:' .. receipt, next_value())
  redis.call('EXPIRE', prefix .. 'receipt:' .. receipt, receipt_ttl)
end
return 1

#!lua flags=no-writes
-- Reads, at one instant, the epoch, the layout, the drops, each competition's chunk counts and
-- change count, and each partition's offsets. It works in a full Redis.
local prefix = ARGV[1]
local epoch, layout = unpack(redis.call('HMGET', prefix .. 'head', 'epoch', 'layout'))

local competitions = {}
for index, name in ipairs(redis.call('SMEMBERS', prefix .. 'competitions')) do
  local chunk_counts = redis.call('HGETALL', prefix .. 'matches:' .. name)
  competitions[index] = { name, chunk_counts, redis.call('LLEN', prefix .. 'changes:' .. name) }
end

local partitions = {}
for index = 1, layout and cjson.decode(layout).partitions or 0 do
  partitions[index] = redis.call('HGETALL', prefix .. 'partition:' .. (index - 1))
end
return { epoch, layout, redis.call('HGETALL', prefix .. 'drops'), competitions, partitions }

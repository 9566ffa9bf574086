#!lua flags=allow-oom
-- Saves the input topics' layout. A change revokes every lease, as competitions may be reassigned.
-- Returns the recreated topics, whose stored offsets it has deleted.
local prefix, text = ARGV[1], ARGV[2]

local stored = redis.call('HGET', prefix .. 'head', 'layout')
if stored == text then return {} end
local old, new, replaced = cjson.decode(stored or text), cjson.decode(text), {}
for topic, id in pairs(old.ids) do
  if new.ids[topic] ~= id then table.insert(replaced, topic) end
end
for partition = 0, math.max(old.partitions, new.partitions) - 1 do
  redis.call('HDEL', prefix .. 'partition:' .. partition, 'token', unpack(replaced))
end
redis.call('HSET', prefix .. 'head', 'layout', text)
return replaced

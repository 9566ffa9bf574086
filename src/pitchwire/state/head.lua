#!lua flags=allow-oom
-- Returns the store's format, epoch and sequence number, initializing them if Redis is empty.
-- Replaces `old_epoch` with `fresh_epoch`, unless another caller has already replaced it.
local head, format, old_epoch, fresh_epoch = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

if (redis.call('HGET', head, 'epoch') or '') == old_epoch then
  redis.call('HSETNX', head, 'format', format)
  redis.call('HSETNX', head, 'seq', 0)
  redis.call('HSET', head, 'epoch', fresh_epoch)
end
return redis.call('HMGET', head, 'format', 'epoch', 'seq')

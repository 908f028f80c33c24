#!lua flags=allow-oom
-- Take the mark from a drained shard, so that whoever uses it next asks MySQL for the layout.
--
-- KEYS  meta, open slice, sealed slice
-- Reply 1, or 0 if a change is waiting
if redis.call('EXISTS', KEYS[2], KEYS[3]) > 0 then
  return 0
end
redis.call('UNLINK', KEYS[1])
redis.call('HSET', KEYS[1], 'retired', 1) -- Tells this server from one that never had the shard.
return 1

#!lua flags=allow-oom
-- Add refresh or import records to the open slice. A user's own change to a pair always wins.
--
-- KEYS  meta, open slice
-- ARGV  score, pair for each record
-- Reply 1, or 0 if the shard has no mark or is closed
local meta = KEYS[1]
local mark, closed, stamp, skew = unpack(redis.call(
  'HMGET', meta, 'mark', 'closed', 'stamp', 'skew'))
if not mark or closed then
  return 0
end

local time = redis.call('TIME')
stamp = math.max(time[1] * 1000000 + time[2] + (skew or 0), (tonumber(stamp) or 0) + 1)
redis.call('ZADD', KEYS[2], 'NX', unpack(ARGV))
redis.call('HSET', meta, 'stamp', stamp)
redis.call('HSETNX', meta, 'open_since', stamp)
return 1

#!lua flags=no-writes
-- Measure what a shard has yet to sync.
--
-- KEYS  meta, open slice, sealed slice
-- Reply {records, age of the oldest in microseconds, mark, 1 if closed}
local mark, closed, sealed_since, open_since = unpack(redis.call(
  'HMGET', KEYS[1], 'mark', 'closed', 'sealed_since', 'open_since'))
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
return {
  redis.call('ZCARD', KEYS[2]) + redis.call('ZCARD', KEYS[3]),
  math.max(now - (sealed_since or open_since or now), 0),
  mark or '',
  closed and 1 or 0,
}

#!lua flags=no-writes
-- Read records of the sealed slice by rank. Ranks never change, restarts included.
--
-- KEYS  meta, sealed slice, its reactions
-- ARGV  the slice's id; first rank; last rank
-- Reply {{pair, score, ...}, the clock's steps, each pair's reaction if any has one},
--       or nil if that slice is no longer the sealed one
local slice, steps = unpack(redis.call('HMGET', KEYS[1], 'sealed', 'steps'))
if slice ~= ARGV[1] then
  return false
end
local records, members = redis.call('ZRANGE', KEYS[2], ARGV[2], ARGV[3], 'WITHSCORES'), {}
for i = 1, redis.call('EXISTS', KEYS[3]) * #records / 2 do
  members[i] = records[2 * i - 1]
end
return {records, steps, members[1] and redis.call('HMGET', KEYS[3], unpack(members)) or {}}

#!lua flags=no-writes
-- Read records of the sealed slice by rank. Ranks hold until its release begins, restarts included.
--
-- KEYS  meta, sealed slice
-- ARGV  the slice's id; first rank; last rank
-- Reply {{pair, score, ...}, the clock's steps}, or nil if that slice is no longer the sealed one
local slice, steps = unpack(redis.call('HMGET', KEYS[1], 'sealed', 'steps'))
if slice ~= ARGV[1] then
  return false
end
return {redis.call('ZRANGE', KEYS[2], ARGV[2], ARGV[3], 'WITHSCORES'), steps}

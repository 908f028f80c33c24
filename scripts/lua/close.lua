#!lua flags=allow-oom
-- Close the shard, so that it drains and forgets its cache. After a mismatch, also take up the
-- cursor's fresh id, and disown the changes that MySQL may have seen already.
--
-- KEYS  meta
-- ARGV  the database; the mark that it saw ('' for none); a fresh id; after a mismatch: the floor
-- Reply 1, or 0 if the mark has moved
local meta, id, floor = KEYS[1], ARGV[3], ARGV[4]
local mark, slice, stamp = unpack(redis.call('HMGET', meta, 'mark', 'sealed', 'stamp'))
if (mark or '') ~= ARGV[2] then
  return 0
end

local time = redis.call('TIME')
redis.call('HSETNX', meta, 'owner', ARGV[1])
redis.call('HSET', meta, 'closed', id, 'closed_at', time[1] * 1000 + math.floor(time[2] / 1000))
if floor then
  -- Later stamps must pass the floor, even if this server's clock is behind the last one's.
  redis.call('HSET', meta, 'mark', id, 'floor', floor,
    'stamp', math.max(tonumber(stamp) or 0, tonumber(floor)))
  if slice then
    redis.call('HSET', meta, 'sealed', id .. '+', 'released', 0)
  end
end
return 1

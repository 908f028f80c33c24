#!lua
-- Cache the stored views of some items, without those that the sealed slice still has.
--
-- KEYS  the views' state, sealed slice and stored counts
-- ARGV  the mark seen before the database was read; the most items to cache; a TTL; per item: the
--       item, its stored views, and the cursor that they go with
-- Reply 1, or 0 if the read may be stale
local state, sealed, stored = unpack(KEYS)
local mark, slice = unpack(redis.call('HMGET', state, 'mark', 'sealed'))
if (mark or '') ~= ARGV[1] then
  return 0
end

if redis.call('HLEN', stored) >= tonumber(ARGV[2]) then
  redis.call('UNLINK', stored)
end
for a = 4, #ARGV, 3 do
  local item, views, cursor = unpack(ARGV, a, a + 2)
  local twice = slice and tonumber(slice) <= tonumber(cursor) and redis.call('HGET', sealed, item)
  redis.call('HSETNX', stored, item, string.format('%d', views - (twice or 0)))
end
redis.call('EXPIRE', stored, ARGV[3], 'NX')
return 1

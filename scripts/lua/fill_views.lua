#!lua
-- Cache the stored views of some items, without those that the sealed slice still has.
--
-- KEYS  meta; the views' state, sealed slice and stored counts
-- ARGV  the mark seen before the database was read ('?' if none was); the cursor that was read with
--       the views; the most items to cache; a TTL; per item: the item, and its stored views
-- Reply 1, or 0 if the read may be stale
local meta, state, sealed, stored = unpack(KEYS)
local opened, closed = unpack(redis.call('HMGET', meta, 'mark', 'closed'))
local mark, slice = unpack(redis.call('HMGET', state, 'mark', 'sealed'))
local cursor = ARGV[2]
local is_current = (mark or '') == ARGV[1] or (mark or '0') == cursor or slice == cursor
if closed or not opened or not is_current then
  return 0
end

local size = redis.call('HLEN', stored)
local added = (#ARGV - 4) / 2
local excess = math.min(size + added - ARGV[3], size, added)
if excess > 0 then
  for _, item in ipairs(redis.call('HRANDFIELD', stored, excess)) do
    redis.call('HDEL', stored, item)
  end
end
local is_stored = slice and tonumber(slice) <= tonumber(cursor)
for a = 5, #ARGV, 2 do
  local twice = is_stored and redis.call('HGET', sealed, ARGV[a]) or 0
  redis.call('HSETNX', stored, ARGV[a], string.format('%d', ARGV[a + 1] - twice))
end
redis.call('EXPIRE', stored, ARGV[4], 'NX')
return 1

#!lua flags=allow-oom
-- Hand some items of the sealed slice of views, which is stored, back to the cache.
--
-- KEYS  the views' state, sealed slice and stored counts
-- ARGV  the slice's id; the cursor; per item: the item, and its stored views ('' if it is gone)
-- Reply 1, or 0 if that slice is no longer the sealed one
local state, sealed, stored = unpack(KEYS)
if redis.call('HGET', state, 'sealed') ~= ARGV[1] then
  return 0
end

redis.call('HSET', state, 'mark', ARGV[2]) -- A fill that read the database earlier must fail.
for a = 3, #ARGV, 2 do
  local item, views = ARGV[a], ARGV[a + 1]
  redis.call('HDEL', sealed, item)
  if views == '' then
    redis.call('HDEL', stored, item)
  elseif redis.call('HEXISTS', stored, item) == 1 then
    redis.call('HSET', stored, item, views)
  end
end
if redis.call('EXISTS', sealed) == 0 then
  redis.call('HDEL', state, 'sealed')
end
return 1

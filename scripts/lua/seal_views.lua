#!lua flags=allow-oom
-- Compare the views with their cursor and, if nothing is sealed, seal the open slice. Ids rise, so
-- a slice whose id is not past the cursor has been stored.
--
-- KEYS  meta; the views' state, open slice, sealed slice and stored counts
-- ARGV  the database; the cursor
-- Reply {the sealed slice's id, its size}, or nil if no view waits
local meta, state, open, sealed, stored = unpack(KEYS)
local owner, cursor = redis.call('HGET', meta, 'owner'), ARGV[2]
if owner and owner ~= ARGV[1] then
  return redis.error_reply('OWNER ' .. owner)
end
local mark, slice, open_id, last = unpack(redis.call('HMGET', state, 'mark', 'sealed', 'open', 'last'))

if (mark or '0') ~= cursor and slice ~= cursor then -- One of the stores has gone back in time.
  redis.call('UNLINK', stored)
  redis.call('HSET', state, 'mark', cursor)
end
if tonumber(last or 0) < tonumber(cursor) then
  redis.call('HSET', state, 'last', cursor)
end
if not slice and open_id then
  slice = open_id
  if redis.call('EXISTS', open) == 1 then
    redis.call('RENAME', open, sealed)
  end
  redis.call('HSET', state, 'sealed', slice)
  redis.call('HDEL', state, 'open')
end
return slice and {tonumber(slice), redis.call('HLEN', sealed)}

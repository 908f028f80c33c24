-- The Node rivals' like or unlike, behind a token and two fixed-window limits.
-- KEYS  the token, the user's limit, the address's limit, the user's likes, the count, the slice
-- ARGV  user, item, 1 (like) or -1 (unlike), time in ms
-- Reply {status}, or {200, changed, count}
local token, likes, count, slice = KEYS[1], KEYS[4], KEYS[5], KEYS[6]
local user, item, change = ARGV[1], ARGV[2], tonumber(ARGV[3])

if redis.call('EXISTS', token) == 0 then
  return {401}
end
for limit = 2, 3 do
  local used = redis.call('INCR', KEYS[limit])
  if used > 100000000 then
    return {429}
  elseif used == 1 then
    redis.call('EXPIRE', KEYS[limit], 60)
  end
end

local changed = change > 0 and redis.call('HSETNX', likes, item, 1)
  or redis.call('HDEL', likes, item)
if changed == 0 then
  return {200, 0, tonumber(redis.call('GET', count)) or 0}
end
redis.call('HSET', slice, user .. ':' .. item, cjson.encode({change = change, at = ARGV[4]}))
return {200, 1, redis.call('INCRBY', count, ARGV[3])}

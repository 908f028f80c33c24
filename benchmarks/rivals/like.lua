-- The stock baseline's like. KEYS: the user's likes, the time slice, the counts. ARGV: user, blog, 1 or -1.
local change = tonumber(ARGV[3])
if redis.call('HEXISTS', KEYS[1], ARGV[2]) == (change > 0 and 1 or 0) then
  return {0, tonumber(redis.call('HGET', KEYS[3], ARGV[2])) or 0}
end
if change > 0 then
  redis.call('HSET', KEYS[1], ARGV[2], 1)
else
  redis.call('HDEL', KEYS[1], ARGV[2])
end
redis.call('HINCRBY', KEYS[2], ARGV[1] .. ':' .. ARGV[2], change)
return {1, redis.call('HINCRBY', KEYS[3], ARGV[2], change)}

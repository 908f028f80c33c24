#!lua flags=allow-oom
-- An item or a user was deleted: refuse their likes from now on.
--
-- KEYS  the item's count, or the user's likes
-- ARGV  'item' or 'user'; TTL in seconds
redis.call('UNLINK', KEYS[1])
if ARGV[1] == 'item' then
  redis.call('SET', KEYS[1], '-')
else
  redis.call('ZADD', KEYS[1], 0, '*')
end
redis.call('EXPIRE', KEYS[1], ARGV[2])

#!lua flags=allow-oom
-- An item has come to exist: drop a cached "absent", and keep out one that is on its way.
--
-- KEYS  the item's count
-- ARGV  TTL in seconds
if not tonumber(redis.call('GET', KEYS[1])) then
  redis.call('SET', KEYS[1], '?', 'EX', ARGV[1])
end

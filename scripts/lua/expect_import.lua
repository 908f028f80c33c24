#!lua flags=allow-oom
-- Have write.lua record every unlike for a while, so that no imported like can undo one.
--
-- KEYS  meta
-- ARGV  for how long, in seconds
redis.call('HSET', KEYS[1], 'importing_until', (redis.call('TIME')[1] + ARGV[1]) * 1000)

#!lua
-- Replace a cached ranking.
--
-- KEYS  the ranking
-- ARGV  TTL in seconds; then score, member for its version and for each item
redis.call('UNLINK', KEYS[1])
redis.call('ZADD', KEYS[1], unpack(ARGV, 2))
redis.call('EXPIRE', KEYS[1], ARGV[1])

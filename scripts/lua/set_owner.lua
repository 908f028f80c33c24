#!lua flags=allow-oom
-- Give a Redis, or one of its shards, to a database.
--
-- KEYS  the owner's key, or a shard's meta
-- ARGV  the database; 1 to take it from another
-- Reply the database that has it now
redis.call(ARGV[2] == '1' and 'HSET' or 'HSETNX', KEYS[1], 'owner', ARGV[1])
return redis.call('HGET', KEYS[1], 'owner')

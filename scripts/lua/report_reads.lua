#!lua
-- Add one process's reads of its hot items to a minute's tally, which keeps only its top.
--
-- KEYS  the tally
-- ARGV  TTL in seconds; how many items to keep; then item, reads for each item
for i = 3, #ARGV, 2 do
  redis.call('ZINCRBY', KEYS[1], ARGV[i + 1], ARGV[i])
end
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -1 - ARGV[2])
redis.call('EXPIRE', KEYS[1], ARGV[1])
